"""What a controller is made of."""

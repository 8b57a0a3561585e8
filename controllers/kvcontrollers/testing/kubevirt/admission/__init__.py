"""virt-api's webhooks, under their real names and with their real messages."""

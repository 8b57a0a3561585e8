"""What admission and conversion webhooks share: where they are, and how their answers are read. No I/O is done here."""

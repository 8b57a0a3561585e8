"""What happened on a cluster: its recording, its narration, and the masking of credentials."""

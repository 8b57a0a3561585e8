"""What happened on a cluster: its recording, its narration, and its warnings."""

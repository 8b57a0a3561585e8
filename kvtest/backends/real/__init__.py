"""What all back ends with a real API server share: threads, real time, and calls over HTTPS."""

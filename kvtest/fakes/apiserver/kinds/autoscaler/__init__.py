"""HorizontalPodAutoscaler, in the two forms in which it is served."""

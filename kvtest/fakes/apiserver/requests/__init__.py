"""A request as the pipeline and admission see it: the call, its options and its decoded body."""

"""Pod Security: `labels` reads what a namespace asks for, `standards` judges a pod, and `plugin` acts on that."""

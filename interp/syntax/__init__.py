"""Text to tree: statements, includes and `--set`. Every node keeps its source span."""

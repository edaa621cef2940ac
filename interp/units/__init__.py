"""Units: read from the data, followed through the spec, and reconciled. `reconcile.py` shows the steps."""

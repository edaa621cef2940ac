"""Model to Plan and to NumPyro source, and the evaluation of whatever data alone decide."""

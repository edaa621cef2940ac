"""Finds the parts of a weighting scheme in the graph of any spec: its weights, distances, fields and assessments."""

"""Finds what a figure needs in the graph of any spec: the models' values, constraints, observations and times."""

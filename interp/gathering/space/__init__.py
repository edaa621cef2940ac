"""Grids, regions and levels, and the weight of each cell in a mean."""

"""Plate diagrams: a graph, its layout, and one writer for each format."""

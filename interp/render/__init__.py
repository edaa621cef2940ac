"""Specs and results as people read them."""

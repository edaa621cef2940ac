"""Clients of `fit`: comparisons, and what an answer rests on."""

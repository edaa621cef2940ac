"""Synthetic data from a spec: its likelihoods run forwards."""

"""Figures of results. Each kind is one file in `kinds`, and `choose` lists them."""

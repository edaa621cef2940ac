"""Fits as figures read them: their labelled quantities, the ones that are asked for, and what to call them."""

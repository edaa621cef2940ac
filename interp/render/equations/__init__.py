"""A spec as mathematics: one tree of formulas, printed as LaTeX or MathML."""

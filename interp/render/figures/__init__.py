"""Figures of results. `choose` goes from a result to a kind of figure, which gives a `Chart` that is drawn on a `Plot`.

The kinds are in `kinds` for fits, `skill` for `verify`, `by_cell` for `fit --by` and `simulated_ranks` for `calibrate`.
"""

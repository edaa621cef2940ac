"""Tree to Model: names, subscripts, spreads and supports. Needs no data and no numerical library."""

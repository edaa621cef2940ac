"""One file for each kind of figure. Each has a function from a `Subject` to a `Chart`."""

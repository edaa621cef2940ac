"""Plan and program to draws. Only this package imports JAX, and only inside it is JAX set to float64."""

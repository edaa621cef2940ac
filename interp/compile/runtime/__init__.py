"""Functions that generated programs call. They are copied into each program, so it runs without interp."""

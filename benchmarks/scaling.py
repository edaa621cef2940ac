"""How the time and memory of a fit grow with ten times the models, runs or cells."""

import itertools

import synthetic
from measure import interp_command, succeeded
from tables import verdict

SIZES = {"models": (20, 200, 2000), "runs": (100, 1000, 10_000), "cells": (250, 2500, 25_000)}
PER_CELL = ("--set", "data y_mj from tas", "--set", "sigma = 0.02", "--by", "lat,lon")
MOST_TIME, MOST_MEMORY = 12, 1.25
"""As multiples. The second is what counts as flat."""


def fit(what, size, options):
    path = options.scratch / f"{what}{size}.nc"
    if what == "cells":
        synthetic.fields(path, 40, 25, size // 25)
    else:
        synthetic.ensemble(path, *((size, 3) if what == "models" else (50, size // 50)))
    words = ["fit", "correlated_random_effects", "--data", path, *PER_CELL * (what == "cells")]
    return succeeded(interp_command(*words, cap=options.cap), f"{size:,} {what}")


def time_growth(what, options, tables):
    """It stops before a size that would probably take more than half the cap."""
    before = fit(what, SIZES[what][0], options)
    for smaller, larger in itertools.pairwise(SIZES[what]):
        after = fit(what, larger, options)
        time, memory = after.seconds / before.seconds, after.megabytes / before.megabytes
        row = {"ten times the": f"{what}: {smaller:,} to {larger:,}", "from": str(before), "to": str(after)}
        row |= {"time": f"{time:.1f}×", f"goal: {MOST_TIME}×": verdict(time <= MOST_TIME), "memory": f"{memory:.2f}×"}
        tables.add("Scaling", row | {"goal: flat": verdict(memory <= MOST_MEMORY) if what == "cells" else ""})
        if after.seconds + 10 * (after.seconds - before.seconds) > options.cap / 2:
            return
        before = after

"""Times interp's sampling alone, by repeating it once compiled: python interp_sampling.py SPEC [NAME=]FILE...

That includes the search for modes, adaptation, both runs, their diagnostics, and the draws of every variable.
"""

import sys
import time

import jax
import numpy as np

import interp
from interp.infer.engine import infer, sample_points
from interp.options import DRAWS
from interp.progress import silent

spec = interp.load(sys.argv[1])
known = spec._bind([tuple(x.split("=")) if "=" in x else x for x in sys.argv[2:]], None)
first = infer(known, "auto", DRAWS, np.random.default_rng(0), silent)

seconds, effective = 0.0, 0.0
for seed in (1, 2, 3):
    rng, start = np.random.default_rng(seed), time.perf_counter()
    with jax.enable_x64(True):
        compiled, sample, doubt = sample_points(first.compiled, True, DRAWS, rng, silent)
        compiled.complete(sample.flat, rng, list(first.values), silent)
    seconds += time.perf_counter() - start
    assert not doubt, doubt
    effective += sample.ess
print(effective / seconds)

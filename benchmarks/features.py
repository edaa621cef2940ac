"""Times every command and its twin in the API, on small and large synthetic inputs. docs/speed.md gives the method.

python benchmarks/features.py [FEATURE ...]

Run it on an idle machine. The exit status is 1 if a run fails.
"""

import argparse
import contextlib
import dataclasses
import importlib
import shlex
import sys
import tempfile
from pathlib import Path

import synthetic
from feature_list import FEATURES, INPUTS, VERIFIED
from measure import call, interp_command
from tables import Tables, verdict

LIBRARIES = ("jax", "matplotlib.figure", "netCDF4", "numpyro", "scipy.stats", "xarray")
SIZES = ("small", "large")
RATIO = "truths"
TRUTHS, MOST_FITS = 125, 3
PATIENCE = {RATIO: 2.5, "climwip": 2.5}
"""These have goals to be judged by, so they may take this multiple of the cap."""


def read_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("features", nargs="*", default=[RATIO, *FEATURES], help=f"of {', '.join([RATIO, *FEATURES])}")
    parser.add_argument("--size", choices=SIZES, help="by default both")
    parser.add_argument("--only", choices=("command", "API"), help="by default both")
    parser.add_argument("--cap", type=float, default=6, help="seconds after which a feature is stopped")
    parser.add_argument("--cpu", action="store_true", help="show CPU time, which depends less on the machine's load")
    parser.add_argument("--folder", type=Path, help="where to keep the inputs, to profile a command on them later")
    parser.add_argument("--out", type=Path, help="a file for the tables, rewritten after every row")
    options = parser.parse_args()
    if unknown := set(options.features) - {RATIO, *FEATURES}:
        parser.error(f"there is no feature {', '.join(unknown)}")
    return options


class Bench:
    def __init__(self, options):
        self.options, self.tables, self.failed = options, Tables(options.out), False

    def noted(self, run):
        self.failed |= bool(run.status)
        return dataclasses.replace(run, seconds=run.cpu_seconds) if self.options.cpu else run

    def command(self, words, patience=1):
        return self.noted(interp_command(*shlex.split(words), cap=patience * self.options.cap))

    def make(self, name, size):
        """In a fork, so that the memory it takes is not counted later."""
        if not Path(name).exists():
            make, *sizes = INPUTS[name]
            self.noted(call(lambda: make(name, *sizes[SIZES.index(size)][1:])))

    def time_feature(self, name):
        """On a large input, the twin of a command that took over half the cap is not run: only its start differs."""
        (file, words, twin), row = FEATURES[name], {"feature": f"`{name}`"}
        for size in [self.options.size] if self.options.size else SIZES:
            Path(size).mkdir(exist_ok=True)
            with contextlib.chdir(size):
                if file:
                    self.make(file, size)
                row[size], run = INPUTS[file][1 + SIZES.index(size)][0] if file else "", None
                wanted = bool(file) or size == "small"
                if self.options.only != "API":
                    row[f"command, {size}"] = str(run := self.command(words, PATIENCE.get(name, 1))) if wanted else ""
                if self.options.only != "command":
                    wanted &= bool(twin) and (not run or size == "small" or run.seconds < self.options.cap / 2)
                    row[f"API, {size}"] = str(self.noted(call(twin, cap=self.options.cap))) if wanted else ""
        self.tables.add("Each feature", row)

    def time_truths(self):
        for name, models, seed in (("cmip.nc", 40, 1), ("pseudo.nc", TRUTHS, 2), ("obs.nc", 0, 3)):
            synthetic.regional(name, models, seed)
        Path("regression.interp").write_text(synthetic.REGRESSION)
        for spec, (data, observed) in VERIFIED.items():
            fit = self.command(f"fit {spec} {data} {observed}")
            verify = self.command(f"verify {spec} {data} --pseudo pseudo.nc", PATIENCE[RATIO])
            ratio = verify.seconds / fit.seconds
            known = fit.ok and (verify.ok or (verify.status is None and ratio > MOST_FITS))
            row = {"spec": f"`{spec}`", "`fit`": str(fit), f"`verify`, {TRUTHS} truths": str(verify)}
            row["ratio"] = f"{'' if verify.ok else 'over '}{ratio:.1f}×" if known else ""
            row[f"goal: {MOST_FITS}×"] = verdict(ratio <= MOST_FITS) if known else "unknown"
            self.tables.add("Verifying against one fit", row)


def main():
    bench = Bench(options := read_options())
    for name in LIBRARIES:
        importlib.import_module(name)
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.folder or Path(scratch)).mkdir(parents=True, exist_ok=True)
        with contextlib.chdir(folder):
            for name in options.features:
                bench.time_truths() if name == RATIO else bench.time_feature(name)
    print(bench.tables)
    sys.exit(bench.failed)


if __name__ == "__main__":
    main()

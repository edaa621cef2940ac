"""Fits every case of tests/infer/hard_cases.py with several seeds, and compares it with its exact answer.

A fit is right if its five quantiles lie within 4.5 standard errors, by the effective size that it claims.
The exit status is 1 if any fit is wrong without saying so.
"""

import argparse
import sys
import time
import warnings
from collections import Counter
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from infer.hard_cases import CASES, EASY_FIRST
from synthetic import STANDARD_ERRORS

import interp

WRONG = "WRONG AND CLEAN"


def alone(name, seed, method):
    """The method used, any doubt, and the summary of each unknown."""
    result = interp.parse(CASES[name].spec).fit(method=method, seed=seed)
    return result.diagnostics["method"], "" if result.ok else result.diagnostics["warnings"][0], result.summary.T


def after_an_easy_cell(name, seed):
    spec, data = CASES[name].in_cells(**EASY_FIRST[name])
    cells = interp.parse(spec).fit_by("cell", data, seed=seed)
    found = cells.group("diagnostics").sel(cell=2)
    return found["method"].item(), found["reason"].item(), cells.to_dict()["by"][-1]["summary"]


def ways(name):
    yield "default", partial(alone, name, method="auto")
    if CASES[name].also_by_nuts:
        yield "--method nuts", partial(alone, name, method="nuts")
    if name in EASY_FIRST:
        yield "--by", partial(after_an_easy_cell, name)


def judged(case, used, doubt, summary):
    error = None if doubt else case.worst_error(summary)
    return used, "exit 3" if doubt else "right" if error < STANDARD_ERRORS else WRONG, error, doubt


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="fit only the cases whose names hold one of these")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=3, help="of CPU time, after which a row tries no more seeds")
    parser.add_argument("--way", choices=["default", "nuts", "by"], help="fit only in this way")
    parser.add_argument("--reasons", action="store_true", help="print the warning of each fit that is in doubt")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    totals = Counter()
    print("| case | options | method used | outcome | worst error | CPU seconds a fit |\n" + "|---" * 6 + "|")
    for name, case in CASES.items():
        if options.words and not any(word in name for word in options.words):
            continue
        for way, fit in ways(name):
            if not way.endswith(options.way or ""):
                continue
            start = time.process_time()
            fits = []
            while len(fits) < options.seeds and (not fits or time.process_time() - start < options.seconds):
                fits.append(judged(case, *fit(len(fits))))
            used, outcomes, errors, reasons = zip(*fits, strict=True)
            totals.update(outcomes)
            worst = max((error for error in errors if error is not None), default=None)
            cells = name, way, ", ".join(sorted(set(used))), counted(Counter(outcomes))
            seconds = (time.process_time() - start) / len(fits)
            print("|", " | ".join([*cells, "" if worst is None else f"{worst:.1f}", f"{seconds:.1f}"]), "|", flush=True)
            if options.reasons and any(reasons):
                print("   ", max(reasons))
    print(f"\n{totals.total()} fits: {counted(totals)}")
    return WRONG in totals


def counted(outcomes):
    return ", ".join(f"{outcome} ({number})" for outcome, number in outcomes.most_common())


if __name__ == "__main__":
    sys.exit(main())

"""Calibrates every shipped Bayesian spec on the layout of real data, and some engines that are broken on purpose.

python benchmarks/calibration.py FOLDER [NAME ...]

Each result is kept in FOLDER, and is not computed again. docs/checks.md has the tables. The exit status is 1 if a
shipped spec fails.
"""

import argparse
import os
import re
import sys
import time
import warnings
from pathlib import Path

import pytest
from tables import Tables

import interp

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from broken_engines import FAULTS  # noqa: E402
from shipped_layouts import LAYOUTS, bayesian_specs, calibrated  # noqa: E402


def result(name, options):
    path = options.folder / f"{name}.nc"
    if not path.exists():
        start = time.process_time()
        with pytest.MonkeyPatch.context() as patch:
            if name in FAULTS:
                FAULTS[name](patch)
            spec = "indistinguishable" if name in FAULTS else name
            found = calibrated(spec, options.shared / "data", simulations=options.simulations, seed=options.seed)
        found.simulations.attrs["cpu_seconds"] = time.process_time() - start
        found.save(path)
    return interp.open_result(path)


def row(name, found):
    report = found.to_dict()
    figures, counts = report["quantities"], report["diagnostics"]
    worst = min(figures, key=lambda each: figures[each]["p"])
    return {
        "name": f"`{name}`",
        "layout": ", ".join(re.findall(r"[\d,]+ (?:model|run)s?", found.account["data"][0])),
        "ranked": f"{counts['ranked']} of {counts['simulations']}",
        "by NUTS": str(int((found.simulations["method"] == "nuts").sum())),
        "first target in 5-95%": f"{next(iter(figures.values()))['coverage90']:.3f}",
        "quantities failing": f"{len(found.failing)} of {len(figures)}",
        "least p": f"{figures[worst]['p']:.2g} (`{worst}`)",
        "CPU s": f"{found.simulations.attrs['cpu_seconds']:.0f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"specs, or of {', '.join(FAULTS)}; by default all")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--simulations", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.names) - {*LAYOUTS, *FAULTS}:
        parser.error(f"there is no spec or fault {', '.join(unknown)}")
    options.folder.mkdir(exist_ok=True)
    warnings.simplefilter("ignore", interp.InterpWarning)
    tables, failures = Tables(None), []
    for name in options.names or [*bayesian_specs(), *FAULTS]:
        found = result(name, options)
        tables.add("Broken engines" if name in FAULTS else "Shipped specs", row(name, found))
        failures += [name] * (name not in FAULTS and not found.ok)
    print(tables)
    sys.exit(", ".join(failures) or 0)


if __name__ == "__main__":
    main()

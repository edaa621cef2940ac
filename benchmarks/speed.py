"""Times interp beside NumPyro, PyMC and Stan, and as its input grows. docs/speed.md gives the method.

python benchmarks/speed.py --peers PEERS/bin/python [PART ...]

Run it on an idle machine. The exit status is 1 if a run fails or a peer's answer differs from interp's.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import race
import scaling
from measure import NoResult, interp_command
from tables import Tables

PARTS = (*race.CASES, "grid", *scaling.SIZES)


def read_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--peers", type=Path, help="the Python of the environment that has PyMC and Stan")
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--repeats", type=int, default=1, help="rounds of each case, of which the median is shown")
    parser.add_argument("--cells", type=int, default=64, help="how many cells of the grid the peers fit")
    parser.add_argument("--cap", type=float, default=150, help="seconds after which a run is stopped")
    parser.add_argument("--out", type=Path, help="a file for the tables, rewritten after every row")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    if not options.peers and set(options.parts) - set(scaling.SIZES):
        parser.error("these parts need --peers")
    return options


def main():
    options = read_options()
    tables, failures = Tables(options.out), []
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        interp_command("fit", "correlated_random_effects", "--prior-only")  # Writes Python's bytecode.
        for part in options.parts:
            try:
                if part in race.CASES:
                    race.time_case(part, options, tables)
                elif part == "grid":
                    race.time_grid(options, tables)
                else:
                    scaling.time_growth(part, options, tables)
            except NoResult as failure:
                failures.append(f"{part}: {failure}")
                print(failures[-1], file=sys.stderr, flush=True)
    print(tables)
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()

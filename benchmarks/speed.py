"""Times whole processes side by side: interp, and the same models written by hand in NumPyro.

python benchmarks/speed.py [CASE ...] [--shared ../shared] [--repeats 5]

Nothing is cached between runs except Python's bytecode. Run it on an idle machine.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
CHAIN_METHODS = ("sequential", "parallel")
CASES = {
    "cre": ("cre", ["ecs_cmip6.csv"]),
    "random": ("random", ["t2000.csv"]),
    "constraint": ("constraint", ["constraints_cmip6.csv"]),
    "two_constraints": ("two_constraints", ["runs=ecs_cmip6.csv", "constraints_cmip6.csv"]),
    "process": ("process", ["carbon.nc"]),
}
THROUGH_THE_API = """
import json, sys, interp
data = [tuple(x.split("=")) if "=" in x else x for x in sys.argv[2:]]
print(json.dumps(interp.load(sys.argv[1]).fit(data).to_dict()))
"""


def timed(command):
    dropped = ("PYTHONDONTWRITEBYTECODE", "JAX_COMPILATION_CACHE_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *map(str, command)], env=environment, check=True, capture_output=True)
    return time.perf_counter() - start, json.loads(done.stdout)


def measure(case, shared, repeats):
    spec, files = CASES[case]
    spec, folder = shared / "acceptance" / "specs" / f"{spec}.interp", shared / "data" / "cmip"
    data = [f"{name}{equals}{folder / file}" for name, equals, file in (each.rpartition("=") for each in files)]
    by_hand = {method: [HERE / "by_hand.py", case, folder, method] for method in CHAIN_METHODS}
    commands = {
        "fit": ["-m", "interp", "fit", spec, *(word for each in data for word in ("--data", each)), "--json"],
        "api": ["-c", THROUGH_THE_API, spec, *data],
        "check": ["-m", "interp", "check", spec, "--json"],
    }
    timed(commands["fit"])  # Writes the bytecode.
    commands |= by_hand
    rounds = [{name: timed(command) for name, command in commands.items()} for _ in range(repeats)]
    seconds = {name: statistics.median(each[name][0] for each in rounds) for name in commands}
    ((target, theirs),) = rounds[0]["parallel"][1]["summary"].items()
    ours = rounds[0]["fit"][1]["summary"][target]
    return [
        case,
        *(f"{seconds[name]:.2f} s" for name in ("check", "fit", "api")),
        *(f"{seconds[name]:.2f} s, **{seconds[name] / seconds['fit']:.1f}×**" for name in CHAIN_METHODS),
        f"{ours['ess']:,.0f} / {theirs['ess']:,.0f}",
        f"{ours['q50']:.3f} / {theirs['q50']:.3f}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--shared", type=Path, default=HERE.parent.parent / "shared")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    head = ["case", "`check`", "`fit`", "API", "NumPyro", "NumPyro, parallel chains", "ESS", "median"]
    print(f"| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for case in options.cases:
        print(f"| {' | '.join(measure(case, options.shared, options.repeats))} |", flush=True)


if __name__ == "__main__":
    main()

"""Times each feature on a small and a large synthetic ensemble: python benchmarks/features.py.

A command is a whole process. A call of the API is timed in this one, with the libraries already imported.
"""

import contextlib
import subprocess
import sys
import tempfile
import time

import interp

SPEC, OTHER = "correlated_random_effects", "indistinguishable"
SIZES = ({"model": 30, "member": 3}, {"model": 1000, "member": 10})
DATA = "--data cmip.nc"
FEATURES = {
    "`check --data`": (f"check {SPEC} {DATA}", lambda: str(interp.load(SPEC).check("cmip.nc"))),
    "`fit`": (f"fit {SPEC} {DATA}", lambda: interp.load(SPEC).fit("cmip.nc").summary),
    "`fit --out`": (f"fit {SPEC} {DATA} -o fit.nc", lambda: interp.load(SPEC).fit("cmip.nc").save("fit.nc")),
    "`compare`, two specs": (f"compare {SPEC} {OTHER} {DATA}", lambda: str(interp.compare([SPEC, OTHER], "cmip.nc"))),
    "`sensitivity`": (f"sensitivity {SPEC} {DATA}", lambda: str(interp.load(SPEC).sensitivity("cmip.nc"))),
    "`plot`": ("plot fit.nc -o fit.pdf", lambda: interp.plot("fit.nc").save("fit.pdf")),
    "`report`": ("report fit.nc -o fit.html", lambda: interp.report("fit.nc").save("fit.html")),
}


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def command(words):
    subprocess.run([sys.executable, "-m", "interp", *words.split()], check=True, capture_output=True)


def main():
    rows = {name: [] for name in FEATURES}
    for sizes in SIZES:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            interp.load(SPEC, set=["X = 3", "s = 1"]).simulate(sizes=sizes, seed=1).save("cmip.nc")
            for name, (words, call) in FEATURES.items():
                rows[name].append(f"{seconds(command, words):.1f} s / {seconds(call):.1f} s")
    head = ["command / API", *(f"{each['model']:,} models × {each['member']} runs" for each in SIZES)]
    print(f"| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for name, cells in rows.items():
        print(f"| {' | '.join([name, *cells])} |")


if __name__ == "__main__":
    main()

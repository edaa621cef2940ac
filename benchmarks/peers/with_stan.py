"""The cases in Stan, through CmdStanPy: python with_stan.py CASE DATA_FOLDER BUILD_FOLDER.

A program is compiled only if BUILD_FOLDER lacks it. `python with_stan.py` precompiles Stan's headers, as CmdStan's own
installer does and conda-forge's package does not. Without that, every model would be slower to compile.
"""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cases
from cmdstanpy import CmdStanModel, disable_logging

PROGRAMS = Path(sys.prefix) / "bin"
HEADERS = {"PRECOMPILED_HEADERS": "true"}


def activate():
    """What activating the conda environment would set."""
    os.environ["CMDSTAN"] = str(PROGRAMS / "cmdstan")
    os.environ["CXX"] = str(next(PROGRAMS.glob("*-conda-*-g++")))
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"


def program(name, build):
    if (build / name).exists():
        return CmdStanModel(exe_file=build / name)
    return CmdStanModel(stan_file=shutil.copy(Path(__file__).with_name(f"{name}.stan"), build), cpp_options=HEADERS)


def for_stan(data):
    """With each array's length, and places counted from 1."""
    return {f"N_{name}": len(x) for name, x in data.items()} | {
        name: x + 1 if x.dtype.kind == "i" else x for name, x in data.items()
    }


def sampled(model, data, **options):
    metric = "dense_e" if model.name in cases.DENSE else "diag_e"
    lengths = {"chains": cases.CHAINS, "iter_warmup": cases.WARMUP, "iter_sampling": cases.DRAWS}
    return model.sample(for_stan(data), metric=metric, show_progress=False, **lengths, **options)


def draws_of(fit):
    return fit.draws()[:, :, fit.column_names.index("X")].T


def fit(model, data):
    start = time.perf_counter()
    found = sampled(model, data, seed=1, parallel_chains=cases.CORES)
    seconds = time.perf_counter() - start
    cases.answer(draws_of(found), seconds, found.summary().loc["X", "R_hat"])


def fit_cells(model, data):
    """A cell at a time on each core, with its chains in one process."""

    def fit_cell(cell):
        own = {name: x[cell] for name, x in data.items()}
        return draws_of(sampled(model, own, seed=cell, force_one_process_per_chain=False, parallel_chains=1))

    start = time.perf_counter()
    with ThreadPoolExecutor(cases.CORES) as threads:
        draws = list(threads.map(fit_cell, range(len(data["y"]))))
    cases.answer(draws, time.perf_counter() - start)


def precompile_headers():
    rule = "--eval=headers: $$(PRECOMPILED_MODEL_HEADER)"
    make = ["make", "--eval=.SECONDEXPANSION:", rule, "PRECOMPILED_HEADERS=true", "headers"]
    subprocess.run(make, cwd=os.environ["CMDSTAN"], check=True)


if __name__ == "__main__":
    activate()
    disable_logging()
    if len(sys.argv) == 1:
        precompile_headers()
    else:
        case, folder, build = sys.argv[1:]
        if case == "per_cell":
            fit_cells(program("cre", Path(build)), cases.read(case, folder))
        else:
            fit(program(case, Path(build)), cases.read(case, folder))

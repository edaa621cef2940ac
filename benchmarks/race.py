"""interp and its peers on the same cases, side by side."""

import shutil
import sys
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import xarray as xr
from accuracy import LARGEST_DISAGREEMENT, disagreement, ess
from measure import NoResult, command, interp_command, succeeded
from tables import verdict

HERE = Path(__file__).resolve().parent
CASES = {
    "cre": ("X", ["ecs_cmip6.csv"]),
    "random": ("T", ["t2000.csv"]),
    "two_constraints": ("X", ["runs=ecs_cmip6.csv", "constraints_cmip6.csv"]),
    "process": ("beta", ["carbon.nc"]),
}
PEERS = ("NumPyro", "PyMC", "Stan")
CHAIN_METHODS = ("parallel", "sequential")
JAX_CACHES_ALL = {"JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}


def run_peer(peer, case, folder, cache, options, method="parallel"):
    """NumPyro runs on interp's own JAX."""
    script = [HERE / "peers" / f"with_{peer.lower()}.py", case, folder]
    if peer == "NumPyro":
        variables = JAX_CACHES_ALL | {"JAX_COMPILATION_CACHE_DIR": str(cache / "jax")}
        return succeeded(command([sys.executable, *script, method], cache, options.cap, **variables), peer)
    return succeeded(command([options.peers, *script, *[cache] * (peer == "Stan")], cache, options.cap), peer)


def empty_cache(options, *names):
    shutil.rmtree(folder := options.scratch.joinpath(*names), ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def data_in(folder, case):
    return [f"{name}{equals}{folder / file}" for name, equals, file in (x.rpartition("=") for x in CASES[case][1])]


def new_data(case, folder, other):
    """The case's files with every value changed by about 1%."""
    rng = np.random.default_rng(0)
    for name in (x.rpartition("=")[2] for x in CASES[case][1]):
        if name.endswith(".csv"):
            table = pd.read_csv(folder / name)
            numbers = table.select_dtypes("number")
            table.assign(**numbers * rng.normal(1, 0.01, numbers.shape)).to_csv(other / name, index=False)
        else:
            data = xr.load_dataset(folder / name)
            data.assign(beta=data["beta"] * rng.normal(1, 0.01, data["beta"].shape)).to_netcdf(other / name)
    return other


def agreed(peer, gap):
    if not gap <= LARGEST_DISAGREEMENT:
        raise NoResult(f"{peer} differs from interp by {gap:.1f} standard errors")
    return gap


def against(peer, run, summary):
    """A peer's run, with its sampling time scaled to interp's effective sample size."""
    answer = run.answer
    effective, sampling = ess(answer["draws"]), answer["sampling"]
    return {
        "seconds": run.seconds + sampling * (summary["ess"] / effective - 1),
        "rate": effective / sampling,
        "ess": effective,
        "gap": agreed(peer, disagreement(summary, answer["draws"])),
    }


def one_round(case, options):
    """Each tool's figures: `cold` and `warm` seconds, effective draws a second, `ess`, and the `gap` to interp."""
    spec, real = options.shared / "acceptance/specs" / f"{case}.interp", options.shared / "data/cmip"
    folders, cache = (real, new_data(case, real, options.scratch)), empty_cache(options, "interp")
    calls = (["fit", spec, *(f"--data={x}" for x in data_in(folder, case)), "--json"] for folder in folders)
    cold, warm = (succeeded(interp_command(*words, cache=cache, cap=options.cap), "interp") for words in calls)
    summaries = [run.answer["summary"][CASES[case][0]] for run in (cold, warm)]
    alone = command([sys.executable, HERE / "interp_sampling.py", spec, *data_in(real, case)], cache, options.cap)
    rate = succeeded(alone, "interp's sampling").answer
    found = {"interp": {"cold": cold.seconds, "warm": warm.seconds, "rate": rate, "ess": summaries[0]["ess"]}}

    for peer in PEERS:
        ways = []
        for method in CHAIN_METHODS if peer == "NumPyro" else [None]:
            cache = empty_cache(options, peer, case)
            runs = (run_peer(peer, case, folder, cache, options, method) for folder in folders)
            ways.append([against(peer, *pair) for pair in zip(runs, summaries, strict=True)])
        found[peer] = {
            "cold": min(first["seconds"] for first, _ in ways),
            "warm": min(second["seconds"] for _, second in ways),
            "rate": max(run["rate"] for way in ways for run in way),
            "ess": ways[0][0]["ess"],
            "gap": max(run["gap"] for way in ways for run in way),
        }
    return found


def time_case(case, options, tables):
    rounds = [one_round(case, options) for _ in range(options.repeats)]
    cold, warm, rate, sizes, gaps = (
        {tool: median(each[tool][figure] for each in rounds) for tool, own in rounds[0].items() if figure in own}
        for figure in ("cold", "warm", "rate", "ess", "gap")
    )

    def add(title, figures, form, heading, ratio, goal):
        cells = {tool: form.format(x) for tool, x in figures.items()}
        tables.add(title, {"case": case, **cells, heading: f"{ratio:.2f}×", f"goal: {goal}×": verdict(ratio >= goal)})

    add("A new spec", cold, "{:.2f} s", "fastest peer / interp", min(map(cold.get, PEERS)) / cold["interp"], 4)
    add("New data", warm, "{:.2f} s", "Stan / interp", warm["Stan"] / warm["interp"], 1)
    add(
        "Effective draws a second",
        rate,
        "{:,.0f}",
        "interp / best peer",
        rate["interp"] / max(map(rate.get, PEERS)),
        10,
    )
    cells = {tool: f"{size:,.0f}" + (f", {gaps[tool]:.1f}" if tool in gaps else "") for tool, size in sizes.items()}
    tables.add("Effective sample size, and gap to interp in standard errors", {"case": case} | cells)


def time_grid(options, tables):
    """interp's whole process from cold, against the peers' sampling alone, scaled up from some of the cells."""
    spec, data = (
        options.shared / x for x in ("acceptance/specs/per_cell.interp", "data/gridded/cmip5_patterns_5deg.nc")
    )
    run = succeeded(interp_command("fit", spec, "--data", data, "--by", "lat,lon", "--json", cap=options.cap), "interp")
    fits, pattern = run.answer["by"], xr.load_dataset(data)["tas_pattern"].astype(float)
    chosen = [fits[place] for place in np.random.default_rng(0).choice(len(fits), options.cells, replace=False)]
    np.save(options.scratch / "cells.npy", [pattern.sel(fit["labels"]).to_numpy() for fit in chosen])
    summaries, seconds, gaps = [fit["summary"]["X"] for fit in chosen], {}, []
    ours = median(summary["ess"] for summary in summaries)
    for peer in ("NumPyro", "Stan"):
        (cache := options.scratch / peer / "cre").mkdir(parents=True, exist_ok=True)  # Stan's program is the same.
        answer = run_peer(peer, "per_cell", options.scratch, cache, options).answer
        seconds[peer] = answer["sampling"] * len(fits) / len(chosen) * ours / median(map(ess, answer["draws"]))
        gaps.append(agreed(peer, np.max(list(map(disagreement, summaries, answer["draws"])))))
    ratio = min(seconds.values()) / run.seconds
    row = {"cells": f"{len(fits):,}", "interp": str(run), "ESS": f"{ours:,.0f}"}
    row |= {"vmapped NumPyro": f"{seconds['NumPyro']:.0f} s", "Stan loop": f"{seconds['Stan']:.0f} s"}
    row |= {"largest gap": f"{max(gaps):.1f}", "faster peer / interp": f"{ratio:.1f}×"}
    tables.add("Every cell", row | {"goal: 10×": verdict(ratio >= 10), "goal: 2 GB": verdict(run.megabytes < 2000)})

"""The tables of results in the worked studies, against what the commands above them gave."""

import json
import re

import numpy as np
import pytest
from pages import rounding, tables_in
from synthetic import STANDARD_ERRORS

import interp

RANGE = re.compile(r"(\S+) \((\S+) to (\S+)\)")


def with_json(words):
    return [*words, "--json"]


def for_one_region(words):
    return with_json("\n".join(words).replace("\n--select\nregion=WCE\n--select\nregion=MED", "").split("\n"))


def _runs(blocks):
    """Each block of commands, what they printed, and the table that follows."""
    runs = [(x.text, [*map(json.loads, x.outputs)], next(tables_in(x.after))) for x in blocks if x.outputs]
    assert runs
    return runs


def check_ranges(blocks):
    """Tables headed `quantity | fit | interp`. A row is the next fit's, unless it names another quantity."""
    for _, printed, rows in _runs(blocks):
        fits, place = [fit for each in printed for fit in each.get("fits") or each.get("sweep") or [each]], -1
        for row in rows:
            place += row["quantity"] == rows[0]["quantity"]
            found, diagnostics = fits[place]["summary"][row["quantity"]], fits[place]["diagnostics"]
            assert diagnostics["ok"] and diagnostics["method"] != "nuts", (row, diagnostics)
            # Between two runs of 3,000 effective draws, 4.5 standard errors of a normal's 5% quantile are 0.075 of
            # its 5-95% range; a skewed tail has more.
            allowed = 0.1 * (found["q95"] - found["q05"])
            for key, quoted in zip(["q50", "q05", "q95"], re.findall(r"-?[\d.]+", row["interp"]), strict=False):
                assert abs(found[key] - float(quoted)) <= allowed + rounding(quoted), (row, key, found[key])
            if ends := [value for key, value in found.items() if key.startswith("hdi")]:
                low, high = map(float, row["95% HDI"].split(" to "))
                # Where the density is flat, the interval can slide with hardly any change in its width.
                assert abs(ends[1] - ends[0] - (high - low)) <= allowed and abs(ends[0] - low) <= 2 * allowed
        assert place == len(fits) - 1


def check_saved_results(blocks):
    """Tables headed `result | quantity`, whose other columns are named as in that file's summary."""
    rows = [row for block in blocks for table in tables_in(block.after) for row in table if "result" in row]
    assert rows
    for row in rows:
        result = interp.open_result(row["result"])
        found = (result.scores if hasattr(result, "cases") else result.summary).loc[row["quantity"]]
        quoted = {key: cell for key, cell in row.items() if cell and key in found}
        assert quoted
        for statistic, cell in quoted.items():
            allowed = rounding(cell) + STANDARD_ERRORS * _error_of_a_difference(found, statistic)
            assert abs(found[statistic] - float(cell)) <= allowed, (row, statistic, found[statistic])


def _error_of_a_difference(row, statistic):
    spread = np.sqrt(row["reached"] * (1 - row["reached"])) if statistic == "reached" else row.get("sd")
    return 0 if np.isnan(row.get("ess", np.nan)) else spread * np.sqrt(2 / row["ess"])


def check_first_region(blocks):
    """Tables with a row for each spec, and a column for each region."""
    for commands, printed, rows in _runs(blocks):
        found = {}
        for spec, each in zip(re.findall(r"^interp \w+ (\w+)", commands, re.MULTILINE), printed, strict=True):
            found |= _by_spec(spec, each)
        quoted = {row["spec"]: RANGE.fullmatch([*row.values()][1]).groups() for row in rows}
        assert quoted.keys() == found.keys()
        # Rounding, and Monte Carlo error: of a score over 34 truths, or of a 5% quantile whose sd is 0.7 K.
        allowed = 0.005 + 0.015 if "by" in printed[0] else 0.05 + 0.1
        for name, figures in quoted.items():
            assert found[name] == pytest.approx([float(each) for each in figures], abs=allowed), name


def _by_spec(spec, printed):
    if "by" in printed:
        scores = printed["by"][0]["scores"]
        assert not any(each["rejected"] or each["failed"] for each in scores.values())
        return {name: [x["crpss"], *x["intervals"]["crpss"]] for name, x in scores.items() if name != "baseline"}
    if "fits" in printed:
        fits = {x["name"]: x for x in printed["fits"]} | {"pooled": printed["pooled"]}
    else:
        fits = {spec: printed}
    return {name: [fit["summary"]["dT"][key] for key in ("q50", "q05", "q95")] for name, fit in fits.items()}

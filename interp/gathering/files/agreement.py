"""Files that go into one array must hold the same quantity, in one unit and at one level."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np

from interp.errors import fault
from interp.gathering.files.header import Header
from interp.gathering.files.units import KELVIN_RANGE, LARGEST_ANOMALY, conversion, standard_spelling
from interp.gathering.findings import Findings, Refusal
from interp.gathering.request import Request
from interp.gathering.space.levels import Level
from interp.units.spelling import temperature_scale
from interp.wording import listing

_SUSPICIOUS_RATIO = 50
_IMPOSSIBLE_RATIOS = {"pr": 500, "psl": 20, "ps": 20}


@dataclass(frozen=True)
class Quantity:
    name: str
    units: str
    level: Level | None
    attributes: dict[str, str]


def agree(headers: list[Header], request: Request, findings: Findings) -> tuple[dict[str, Quantity], list[Header]]:
    """Each variable, and the files that agree with the rest."""
    names = sorted({header.layout.name for header in headers})
    wanted = standard_spelling(request.units or "")
    quantities, kept = {}, []
    for name in names:
        own = [header for header in headers if header.layout.name == name]
        units = _usual([(header.identity.model, header.units) for header in own])
        units = wanted if wanted and conversion(units, wanted) else units
        own = _in_units(own, units, findings)
        levels = {str(header.level): header for header in own}
        if len(levels) > 1:
            places = (f"{header.level or 'no level'} in {header.file}" for header in levels.values())
            findings.conflict(f"`{name}` is at {listing(places, most=4)}", "choose with --level, or --exclude files")
        attributes = {
            key: _usual([(header.identity.model, header.attributes[key]) for header in own])
            for key in ("standard_name", "long_name", "cell_methods", "units_metadata")
        }
        quantities[name] = Quantity(name, units, own[0].level if own else None, attributes)
        kept += own
        if "where land" in attributes["cell_methods"] and not request.surface:
            findings.note("coastal cells count whole, without --surface land", [name])
    if kept and wanted and all(quantity.units != wanted for quantity in quantities.values()):
        known = listing(f"`{x.name}` ({x.units or 'no units'})" for x in quantities.values())
        raise fault(f"{known} cannot be put in {wanted}", fix="give units of the same quantity, such as degC or mm/day")
    if kept and request.level and not any(quantity.level for quantity in quantities.values()):
        raise fault(f"there is no level {request.level}: the files have no vertical axis", fix="drop --level")
    return quantities, kept


def _usual(by_model: list[tuple[str, str]]) -> str:
    votes = Counter(text for _, text in dict.fromkeys(by_model) if text)
    return min(votes, key=lambda text: (-votes[text], text), default="")


def _in_units(headers: list[Header], units: str, findings: Findings) -> list[Header]:
    changes = {x: change for x in headers if (change := x.conversion(units))}
    reasons = {
        x: f"the units are {f'`{x.units}`' if x.units else 'not stated'}, but `{units}` in other files"
        for x in headers
        if x not in changes
    }
    if temperature_scale(units):
        reasons |= _off_by_273(list(changes))
    else:
        reasons |= _out_of_scale({x: x.size * scale for x, (scale, _) in changes.items() if x.size > 0}, findings)
    findings.refusals += [
        Refusal(x.file.shown, reason, "correct the attribute `units`") for x, reason in reasons.items()
    ]
    kept = [header for header in headers if header not in reasons]
    findings.note(f"converted to {units}", (f"{x.identity.model} ({x.units})" for x in kept if x.units != units))
    inferred = (x.identity.model for x in kept if "units_inferred" in x.attributes)
    findings.note("no units stated, and taken to be K from the values", inferred)
    return kept


def _off_by_273(headers: list[Header]) -> dict[Header, str]:
    """Small values in K may be anomalies, unless other files hold temperatures."""
    kelvins = {x: x.typical + (x.conversion("K") or (1, 0))[1] for x in headers}
    is_absolute = any(KELVIN_RANGE[0] < value < KELVIN_RANGE[1] for value in kelvins.values())
    reasons = {}
    for header, value in kelvins.items():
        if is_absolute and value < LARGEST_ANOMALY:
            reasons[header] = "the values are about 273 K below those of other files: degC marked as K, or anomalies"
        elif header.units == "degC" and KELVIN_RANGE[0] < header.typical < KELVIN_RANGE[1]:
            reasons[header] = "the units are degC, but the values are those of K"
    return reasons


def _out_of_scale(sizes: dict[Header, float], findings: Findings) -> dict[Header, str]:
    if not sizes:
        return {}
    usual = sorted(sizes, key=sizes.__getitem__)[(len(sizes) - 1) // 2]
    ratios = {x: max(size / sizes[usual], sizes[usual] / size) for x, size in sizes.items()}
    impossible = _IMPOSSIBLE_RATIOS.get(usual.layout.name, np.inf) if usual.timeline.frequency == "mon" else np.inf
    odd = (x.file for x, ratio in ratios.items() if _SUSPICIOUS_RATIO < ratio <= impossible)
    findings.warn(f"check the units, as values differ over {_SUSPICIOUS_RATIO}-fold from those of {usual.file}", odd)
    reason = f"the values differ over {impossible:g}-fold from those of {usual.file}, so the units of one are wrong"
    return {header: reason for header, ratio in ratios.items() if ratio > impossible}

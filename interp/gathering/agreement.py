"""Files that go into one array must hold the same quantity, in one unit and at one level."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np

from interp.errors import fault
from interp.gathering.header import KELVIN_RANGE, Header
from interp.gathering.levels import Level
from interp.gathering.refusals import Findings, Refusal
from interp.gathering.request import Request
from interp.gathering.units import conversion, standard_spelling
from interp.wording import listing

_SUSPICIOUS_RATIO = 50
_CELSIUS_BELOW = 100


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
            for key in ("standard_name", "long_name", "cell_methods")
        }
        quantities[name] = Quantity(name, units, own[0].level if own else None, attributes)
        kept += own
    if kept and wanted and all(quantity.units != wanted for quantity in quantities.values()):
        known = listing(f"`{x.name}` ({x.units or 'no units'})" for x in quantities.values())
        raise fault(f"{known} cannot be put in {wanted}", fix="K and degC, Pa and hPa, kg m-2 s-1 and mm/day convert")
    if kept and request.level and not any(quantity.level for quantity in quantities.values()):
        raise fault(f"there is no level {request.level}: the files have no vertical axis", fix="drop --level")
    return quantities, kept


def _usual(by_model: list[tuple[str, str]]) -> str:
    votes = Counter(text for _, text in dict.fromkeys(by_model) if text)
    return min(votes, key=lambda text: (-votes[text], text), default="")


def _in_units(headers: list[Header], units: str, findings: Findings) -> list[Header]:
    typical = {}
    for header in headers:
        if change := conversion(header.units, units):
            typical[header] = header.typical * change[0] + change[1]
        else:
            reason = f"the units are {f'`{header.units}`' if header.units else 'not stated'}, but `{units}` elsewhere"
            findings.refusals.append(Refusal(header.file.shown, reason, "correct the attribute `units`"))
    if to_kelvin := conversion(units, "K"):
        for header in _off_by_273({x: value + to_kelvin[1] for x, value in typical.items()}):
            reason = f"the values cannot be temperatures in {header.units}, as those of the other files are"
            findings.refusals.append(Refusal(header.file.shown, reason, "correct the attribute `units`"))
            del typical[header]
    elif sizes := {header: abs(value) for header, value in typical.items() if abs(value) > 0}:
        usual = np.median(list(sizes.values()))
        odd = [x.file for x, size in sizes.items() if not 1 / _SUSPICIOUS_RATIO < size / usual < _SUSPICIOUS_RATIO]
        findings.warn(f"check the units: the first values are over {_SUSPICIOUS_RATIO} times from the others' in", odd)
    changed = (f"{x.identity.model} ({x.units})" for x in typical if x.units != units)
    findings.note(f"converted to {units}", changed)
    inferred = (x.identity.model for x in typical if "units_inferred" in x.attributes)
    findings.note("no units stated, and taken to be K from the values", inferred)
    return list(typical)


def _off_by_273(kelvins: dict[Header, float]) -> list[Header]:
    """Small values in K may be anomalies, unless other files hold temperatures."""
    is_absolute = any(KELVIN_RANGE[0] < value < KELVIN_RANGE[1] for value in kelvins.values())
    return [x for x, value in kelvins.items() if is_absolute and (value < _CELSIUS_BELOW or value > 450)]

"""Whose run a file holds: from a pattern, its attributes, or its standard name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from interp.data.labels import likeness, text_of
from interp.errors import fault, suggest

FACETS = ("variable", "model", "member", "experiment", "table", "grid", "version")
_MEMBER = r"(?:s\d{4}-)?r\d+i\d+p\d+(?:f\d+)?"
_STANDARD_NAME = re.compile(
    rf"(?P<variable>[^_.]+)_(?P<table>[^_]+)_(?P<model>[^_]+)_(?P<experiment>[^_]+)_(?P<member>{_MEMBER})"
    r"(?:_(?P<grid>g[a-z0-9]+))?(?:[_.].*)?"
)
_TABLE = re.compile(r".*(mon|day|hr|yr|fx|dec|ann|clim|aero).*", re.IGNORECASE)
_ATTRIBUTES = {
    "variable": ("variable_id",),
    "model": ("source_id", "model_id"),
    "experiment": ("experiment_id",),
    "member": ("variant_label", "driving_model_ensemble_member", "driving_variant_label"),
    "grid": ("CORDEX_domain", "domain_id", "grid_label"),
    "parent_member": ("parent_variant_label", "parent_experiment_rip"),
}
_CMIP5_MEMBER = {"r": "realization", "i": "initialization_method", "p": "physics_version"}


@dataclass(frozen=True)
class Identity:
    variable: str = ""
    model: str = ""
    member: str = "r1"
    experiment: str = ""
    table: str = ""
    grid: str = ""
    version: str = ""
    parent_member: str = ""


def compile_pattern(pattern: str) -> list[re.Pattern[str]]:
    """`{model}` takes a label and `*` anything, within one name. A pattern matches the end of a path.

    Only a model's name may hold the separator (`ACCESS1.0`), and a member is `r1i1p1` if it can be.
    """
    pieces = ["experiment" if x == "scenario" else x for x in re.split(r"\{(\w+)\}", pattern)]
    for facet in set(pieces[1::2]) - set(FACETS):
        raise fault(f"a pattern cannot name {{{facet}}}", fix=suggest(facet, FACETS, "write * for it, or one of"))
    if len(pieces) == 1:
        raise fault(f"the pattern `{pattern}` names nothing", fix="write it as '{model}_{member}_*.nc'")
    word = f"[^/{''.join(set('._') & set(''.join(pieces[::2])))}]+?"

    def expression(member: str) -> str:
        forms, text = {"model": "[^/]+?", "member": member}, ""
        for place, piece in enumerate(pieces):
            if place % 2 == 0:
                text += "[^/]*?".join(map(re.escape, piece.split("*")))
            else:
                text += f"(?P={piece})" if piece in pieces[1:place:2] else f"(?P<{piece}>{forms.get(piece, word)})"
        return text

    return [re.compile(f"(?:^|/){expression(member)}$") for member in (_MEMBER, word)]


def identify(path: Path, attributes: Mapping[str, Any], patterns: Iterable[re.Pattern[str]]) -> dict[str, str]:
    """The fields of an `Identity` that are known."""
    matches = (pattern.search(path.as_posix()) for pattern in patterns)
    given = next((match.groupdict() for match in matches if match), {})
    stated, named = _stated(attributes), _named(path.name)
    for facet in ("model", "experiment", "member"):
        own, name = stated.get(facet), named.get(facet)
        if own and name and facet not in given and likeness(own) != likeness(name):
            raise fault(
                f"the {facet} is `{name}` by name, but `{own}` by attributes",
                fix=f"rename the file or, if its name is right, give --pattern '{likely_pattern(path.name)}'",
            )
    return stated | named | given


def no_model(path: Path, has_pattern: bool) -> Exception:
    reason = "the pattern does not give" if has_pattern else "neither attributes nor a standard name give"
    return fault(f"{reason} the model", fix=f"say how the name is made, as in --pattern '{likely_pattern(path.name)}'")


def _stated(attributes: Mapping[str, Any]) -> dict[str, str]:
    def first(*names: str) -> str:
        return next((text_of(attributes[name]) for name in names if name in attributes), "")

    stated = {facet: first(*names) for facet, names in _ATTRIBUTES.items()}
    stated["table"] = first("table_id").removeprefix("Table ").partition(" ")[0]
    if not stated["member"] and all(map(first, _CMIP5_MEMBER.values())):
        stated["member"] = "".join(x + first(name).removesuffix(".0") for x, name in _CMIP5_MEMBER.items())
    if stated["member"] and re.fullmatch(r"s\d{4}", start := first("sub_experiment_id")):
        stated["member"] = f"{start}-{stated['member']}"
    # A regional model is another model under each global one.
    if stated["model"] and (driver := first("driving_model_id", "driving_source_id")):
        stated["model"] = f"{driver}_{stated['model']}"
    return {facet: label for facet, label in stated.items() if label}


def _named(name: str) -> dict[str, str]:
    found = _STANDARD_NAME.fullmatch(name)
    if not found or not _TABLE.fullmatch(found["table"]):
        return {}
    return {facet: label for facet, label in found.groupdict().items() if label}


def likely_pattern(name: str) -> str:
    for mark in "_.":
        words = Path(name).stem.split(mark)
        if any(re.fullmatch(_MEMBER, word) for word in words[4:]):
            rest = "" if re.fullmatch(_MEMBER, words[-1]) else f"{mark}*"
            return mark.join(["{variable}", "{table}", "{model}", "{experiment}", "{member}"]) + f"{rest}.nc"
    return "{variable}_{model}_*.nc"

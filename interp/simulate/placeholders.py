"""A binding without data, for work that needs no more of them than labels."""

from __future__ import annotations

import dataclasses

from interp.compile.keep import apply_keeps
from interp.compile.known import Known
from interp.compile.validate import compute_checked
from interp.data.bind import bind
from interp.errors import fault
from interp.model.model import Model
from interp.simulate.forward import observed_names
from interp.simulate.template import Sizes, with_templates


def bind_to_placeholders(model: Model, sizes: Sizes) -> Known:
    """It is refused if the spec computes with the data, as well as giving them a likelihood."""
    statements = *model.targets, *model.keeps, *(each for each in model.evidence if each.is_assessment)
    stated = [*(each.reads for each in statements), *(each.law.reads for each in model.evidence)]
    for name in model.upstream(frozenset(model.latents).union(*stated)):
        if model.variables[name].origins:
            raise fault(f"even the priors need the data `{name}`", model.variables[name].span, "add `--data FILE`")
    bound = bind(model, with_templates(model, observed_names(model), [], sizes))
    # A condition says nothing of labels that are made up.
    keeps = tuple(keep for keep in model.keeps if model.indices[keep.name].listed)
    bound = apply_keeps(dataclasses.replace(model, keeps=keeps), bound)
    notes = ("no data were given, so the labels are placeholders",)
    known = Known(model, dataclasses.replace(bound, sources=(), read_from={}, notes=notes))
    compute_checked(known, list(model.variables))
    return known

"""`--pseudo`: a second ensemble in the place of the first, with each of its runs as a model of its own."""

from __future__ import annotations

import dataclasses

import numpy as np

from interp.data.labels import read_labels
from interp.data.prepare import prepared
from interp.data.sources import Source, locate
from interp.errors import fault, suggest
from interp.model.model import Model
from interp.verification.roles import Roles


def replaced_titles(roles: Roles, sources: list[Source]) -> set[str]:
    """The sources from which the analogs read the models' data."""
    model, ready = roles.analog_model, prepared(roles.analog_model, sources)
    origins = (x for each in model.variables.values() if roles.model_letters & {*each.letters} for x in each.origins)
    found = [source for origin in origins for source, _ in locate(origin, ready)[:1]]
    # A sheet or a group is titled after its file.
    return {
        x.title for x in sources if any(each.title == x.title or (x.path and each.path == x.path) for each in found)
    }


def with_pseudo(roles: Roles, sources: list[Source], pseudo: list[Source]) -> tuple[list[Source], dict[str, str]]:
    """The sources for the truths; and the model of each run, where a model has several."""
    names = {source.name: source for source in sources if source.name}
    for each in pseudo:
        if each.name and each.name not in names:
            raise fault(f"--pseudo: no source is named `{each.name}`", fix=suggest(each.name, names, "there are"))
    if len(unnamed := [each for each in pseudo if not each.name]) > 1:
        raise fault("--pseudo: several files need names", fix="give each that of the source it replaces: `cmip=FILE`")
    titles = replaced_titles(roles, sources)
    if not titles:
        raise fault("--pseudo replaces a file of models' data, but the analogs read none")
    models: dict[str, str] = {}
    found: dict[tuple, Source] = {}
    for source in sources:
        stand_in = next((each for each in pseudo if each.name and each.name == source.name), None)
        stand_in = stand_in or (unnamed[0] if unnamed and source.title in titles else None)
        if source.title in titles and not stand_in:
            raise fault(f"the analogs also read {source.title}", fix="give a --pseudo file to take its place")
        chosen = dataclasses.replace(_run_by_run(roles, stand_in, models), name=source.name) if stand_in else source
        found[chosen.name, chosen.title] = chosen
    return list(found.values()), models


def reads_pseudo(model: Model, sources: list[Source], pseudo: list[Source]) -> bool:
    ready, titles = prepared(model, sources), tuple(each.title for each in pseudo)
    origins = (origin for variable in model.variables.values() for origin in variable.origins)
    return any(source.title.startswith(titles) for origin in origins for source, _ in locate(origin, ready))


def _run_by_run(roles: Roles, source: Source, models: dict[str, str]) -> Source:
    indices = roles.written.indices
    noun = next((indices[x].noun for x in sorted(roles.model_letters) if indices.parent(x)), "member")
    model, member = source.find(indices[roles.letter].noun), source.find(noun)
    if model is None or member is None or model.ndim != 1 or member.ndim != 1:
        return source
    dataset = source.dataset.assign_coords({model.name: model, member.name: member})
    if model.dims != member.dims:
        dataset = dataset.stack(run_of_pseudo=(*model.dims, *member.dims), create_index=False)
    (own, model_labels), (run, member_labels) = (read_labels(dataset[x.name]) for x in (model, member))
    if len(set(zip(own, run, strict=True))) == len(set(own)) and model.dims == member.dims:
        return source
    pairs = [
        (str(model_labels[a]), str([*member_labels, ""][b])) if a >= 0 else ("", "")
        for a, b in zip(own, run, strict=True)
    ]
    labels = [",".join(filter(None, pair)) for pair in pairs]
    models |= {label: pair[0] for label, pair in zip(labels, pairs, strict=True)}
    renamed = dataset.assign_coords({model.name: (dataset[model.name].dims, np.array(labels, object))})
    return dataclasses.replace(source, dataset=renamed)

"""What a Case and a Style exercise, for `--hypothesis-show-statistics`."""

import dataclasses
import math

from generated import description as d
from hypothesis import event


def note_features(written):
    case, style = written.case, written.style
    latents, data = case.of_kind(d.Latent), case.of_kind(d.Data)
    observed = {each.name for each in case.evidence}
    gappy = {name for name, each in data.items() if len(each.table) < len(case.world.keys(each.letters))}
    dimensions = [[d.DIMENSIONS[x] for x in each.letters] for each in case.variables.values()]
    sizes = [abs(x) for x in (*_numbers(case.truth.values()), *_numbers(x.table for x in data.values())) if x]

    def has_latent(part):
        return any(isinstance(each, d.Read) and each.name in latents for each in d.walk(part))

    found = {
        "nested members": "j" in case.letters,
        "crossed indices": any(len({*each} & {"model", "year", "region"}) > 1 for each in dimensions),
        "a pair of indices": any(each in case.letters for each in d.PARTNERS.values()),
        "groups": any(each in case.letters for each in d.GROUPS),
        "absent observations": gappy & observed,
        "absent predictors": gappy - observed,
        "a product of latents": any(x.function == "*" and all(map(has_latent, x.operands)) for x in case.parts(d.Call)),
        "a reduction with where=": any(each.where for each in case.parts(d.Reduce)),
        "a reduction with weights=": any(each.weights for each in case.parts(d.Reduce)),
        "a picked label": case.parts(d.Pick),
        "rolling": case.parts(d.Rolling),
        "keep": case.keeps,
        "assess": any(each.is_assessment for each in case.evidence),
        "a likelihood as an equation": any(each.sign for each in case.evidence),
        "values below 1e-5": min(sizes, default=1) < 1e-5,
        "values above 1e5": max(sizes, default=1) > 1e5,
        "values 1e9 apart": max(sizes, default=1) > 1e9 * min(sizes, default=1),
        "a spare year": written.spare_year,
        "a spare member": style.spare_member and "j" in case.letters,
    }
    for role, laws in (("prior", [x.law for x in latents.values()]), ("likelihood", [x.law for x in case.evidence])):
        for law in laws:
            event(f"{role}: {law.family if law.over or law.is_gaussian else 'not Gaussian'}")
            if law.family != "Uniform" and {"lower", "upper"} & law.arguments.keys():
                event(f"{role}: truncated")
    shuffles = [each.name for each in dataclasses.fields(style) if each.type is int and getattr(style, each.name)]
    for name in (*filter(found.get, found), *(f"shuffled {x}" for x in shuffles), f"format: {style.formats[0]}"):
        event(name)


def note_tolerance(what, tolerance):
    if tolerance:
        event(f"tolerance of {what} below 1e{max(-9, 3 * math.ceil(math.log10(min(tolerance, 1e3)) / 3))}")


def _numbers(tables):
    return [value for table in tables for value in table.values()]

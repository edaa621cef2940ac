"""The same Case, with its latents and its observations in other units."""

import dataclasses

from generated import description as d
from generated.description import call

POWERS = {"mean": 1, "loc": 1, "sd": 1, "scale": 1, "lower": 1, "upper": 1, "var": 2, "cov": 2}
"""How each argument of a distribution goes with the unit."""


def can_be_rescaled(case):
    latents = [name for name, each in case.of_kind(d.Latent).items() if each.law.family not in ("Beta", "Dirichlet")]
    return [*latents, *(each.name for each in case.evidence)]


def rescaled(case, factors):
    """Each of these variables is so many times as large, and is divided by as much wherever it is read."""

    def reading(part):
        if isinstance(part, d.Read):
            return call("/", part, factors[part.name]) if part.name in factors else part
        if dataclasses.is_dataclass(part):
            return dataclasses.replace(part, **reading(vars(part)))
        if isinstance(part, dict):
            return {key: reading(each) for key, each in part.items()}
        return tuple(map(reading, part)) if isinstance(part, tuple) else part

    def scaled(law, factor):
        arguments = {x: call("*", factor ** POWERS[x], each) for x, each in law.arguments.items() if x in POWERS}
        if law.family == "LogNormal":
            arguments["mu"] = call("+", call("log", factor), law.arguments["mu"])
        return dataclasses.replace(law, arguments=law.arguments | arguments)

    variables, evidence = reading(case.variables), []
    for name, factor in factors.items():
        match each := variables[name]:
            case d.Data():
                variables[name] = d.Data(each.letters, {key: factor * x for key, x in each.table.items()})
            case d.Latent():
                variables[name] = d.Latent(each.letters, scaled(each.law, factor))
            case d.Definition():
                variables[name] = d.Definition(each.letters, call("*", factor, each.value))
    for each in reading(case.evidence):
        offset = each.offset and call("*", factors[each.name], each.offset)
        evidence.append(dataclasses.replace(each, law=scaled(each.law, factors[each.name]), offset=offset))
    return dataclasses.replace(case, variables=variables, evidence=tuple(evidence))

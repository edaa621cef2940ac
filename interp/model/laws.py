"""A written distribution to a Law: its arguments by role, and the indices that it spans."""

from __future__ import annotations

from collections.abc import Callable, Collection

from interp.errors import fault, suggest
from interp.model import names
from interp.model.distributions import FAMILIES, Family
from interp.model.expressions import ONE, Expr, Law, Spread, apply
from interp.model.indices import Indices
from interp.model.two_quantiles import QUANTILE_KEYWORD, from_quantiles
from interp.syntax import tree
from interp.wording import count, quoted

VARIANCE = "variance"
STANDARD_DEVIATION = "standard deviation"

_OTHER_SPELLINGS = {
    "Normal": ("gaussian", "norm"),
    "LogNormal": ("dlnorm", "lognorm"),
    "Uniform": ("u", "dunif"),
    "StudentT": ("t", "dt"),
    "InverseGamma": ("inv_gamma", "invgamma", "ig"),
    "Exponential": ("dexp", "expon"),
    "Laplace": ("double_exponential", "ddexp"),
    "MvNormal": ("mvn", "multi_normal", "multivariatenormal", "dmnorm"),
    "LKJ": ("lkj_corr",),
}
_ADVICE = {
    "dnorm": "BUGS gives a precision: for `dnorm(mu, tau)`, write `Normal(mu, var=1/tau)`",
    "TruncatedNormal": "any distribution of one number takes bounds: `Normal(0, 1, lower=0)`",
}
_CONVERTED: dict[tuple[str, str], Callable[[Expr], Expr]] = {
    ("sd", "var"): lambda variance: apply("sqrt", variance, span=variance.span),
    ("rate", "scale"): lambda scale: apply("/", ONE, scale, span=scale.span),
}

Resolve = Callable[[tree.Expression], Expr]


def keywords_of(call: tree.Call, allowed: Collection[str]) -> dict[str, tree.Expression]:
    keywords: dict[str, tree.Expression] = {}
    for name, value in call.keywords:
        word = names.canonical(name.spelling)
        if word not in allowed:
            fix = suggest(word, allowed) or (
                f"it takes {quoted((f'{each}=' for each in allowed), 12)}" if allowed else ""
            )
            raise fault(f"`{call.function.spelling}` takes no `{name.spelling}=`", name.span, fix)
        if word in keywords:
            raise fault(f"`{name.spelling}=` is given twice", name.span)
        keywords[word] = value
    return keywords


def resolve_law(node: tree.Expression, letters: tuple[str, ...] | None, indices: Indices, resolve: Resolve) -> Law:
    """`letters` is the subscript on the left, or None inside `pdf`."""
    if not isinstance(node, tree.Call):
        fix = "such as `Normal(0, 1)`; to define a value, use `=`"
        if isinstance(node, tree.Operation):
            fix = "a distribution cannot be part of a formula: name it, `e ~ Normal(0, 1)`, and use `=` for the rest"
        raise fault("a distribution is needed here", node.span, fix)
    family = _family(node)
    words = [names.canonical(name.spelling) for name, _ in node.keywords]
    if any(map(QUANTILE_KEYWORD.fullmatch, words)):
        given = {word: resolve(value) for word, value in keywords_of(node, words).items()}
        roles = tuple(parameter.name for parameter in family.parameters)
        return Law(family, roles, operands=from_quantiles(family, given, node), span=node.span)

    role_of = _roles_by_keyword(family)
    keywords = keywords_of(node, [*role_of, *["over"] * (family.spans == 1)])
    over = _spanned(node, family, keywords.pop("over", None), letters, indices)
    arguments: dict[str, Expr] = {}
    spread = None
    for word, value, stated in [*_positional(node, family), *((*item, True) for item in keywords.items())]:
        role, written = role_of[word], resolve(value)
        if role in arguments:
            raise fault(f"the {role} of this `{node.function.spelling}` is given twice", value.span, "remove one")
        arguments[role] = _CONVERTED[role, word](written) if (role, word) in _CONVERTED else written
        if any(parameter.is_spread and parameter.name == role for parameter in family.parameters):
            read_as = VARIANCE if word == "var" else STANDARD_DEVIATION if role == "sd" else "scale"
            spread = Spread(written, read_as, stated)
    for parameter in family.parameters:
        if parameter.name not in arguments:
            raise fault(f"`{node.function.spelling}` lacks its {parameter.name}", node.span, _usage(node, family))
    roles = tuple(role for role in dict.fromkeys(role_of.values()) if role in arguments)
    partner = _partner(arguments["cov"], over[0], letters or (), indices) if "cov" in arguments else None
    if "phi" in arguments and over[0] in arguments["phi"].free:
        raise fault(f"the `phi` of a stationary AR1 cannot vary over `{over[0]}`", arguments["phi"].span)
    if "eta" in arguments and (varying := [letter for letter in over if letter in arguments["eta"].free]):
        raise fault(f"the `eta` of a correlation matrix cannot vary over {quoted(varying)}", arguments["eta"].span)
    operands = tuple(arguments[role] for role in roles)
    return Law(family, roles, over, partner, spread=spread, operands=operands, span=node.span)


def _family(call: tree.Call) -> Family:
    name = call.function.spelling
    if name == "Ensemble":
        raise fault("`Ensemble` has no density, so it can only be the distribution of an unknown", call.span)
    if name != "N" and name not in FAMILIES:
        meant = next((own for own, others in _OTHER_SPELLINGS.items() if name.lower() in others), name)
        fix = _ADVICE.get(name) or suggest(meant, [*FAMILIES, "Ensemble"], "there are")
        raise fault(f"there is no distribution `{name}`", call.function.span, fix)
    return FAMILIES["Normal" if name == "N" else name]


def _roles_by_keyword(family: Family) -> dict[str, str]:
    roles = {word: each.name for each in family.parameters for word in (each.name, *each.aliases)}
    roles |= {word: role for role, word in _CONVERTED if role in roles}
    return roles if family.spans else roles | {"lower": "lower", "upper": "upper"}


def _positional(call: tree.Call, family: Family) -> list[tuple[str, tree.Expression, bool]]:
    """Each unnamed argument, with the keyword that its place stands for."""
    if len(call.arguments) > len(family.parameters):
        most = count(len(family.parameters), "parameter")
        raise fault(
            f"`{call.function.spelling}` has {most}, not {len(call.arguments)}", call.span, _usage(call, family)
        )
    found = []
    for parameter, value in zip(family.parameters, call.arguments, strict=False):
        text = value.span.text
        if parameter.name == "rate":
            raise fault(f"`{text}` could be a rate or a scale", value.span, f"write `rate={text}` or `scale={text}`")
        if parameter.keyword_only:
            raise fault(f"say what `{text}` is", value.span, f"write `{parameter.name}={text}`")
        is_variance = parameter.name == "sd" and call.function.spelling == "N"
        found.append(("var" if is_variance else parameter.name, value, False))
    return found


def _usage(call: tree.Call, family: Family) -> str:
    if call.function.spelling == "N":
        return "the form is `N(mean, variance)`"
    words = [f"{each.name}=..." if each.keyword_only else each.name for each in family.parameters]
    return f"the form is `{family.name}({', '.join(words + ['over=...'] * (family.spans == 1))})`"


def _spanned(
    call: tree.Call, family: Family, written: tree.Expression | None, letters: tuple[str, ...] | None, indices: Indices
) -> tuple[str, ...]:
    if not family.spans:
        return ()
    if letters is None:
        raise fault(f"`pdf` takes a distribution of one number, which `{family.name}` is not", call.span)
    if family.spans == 2:
        over = letters[-2:]
        if len(over) < 2 or indices[over[0]].extent != indices[over[1]].extent:
            fix = "declare `index k, l = ...` and write `R_kl`"
            raise fault("a correlation matrix needs a subscript that ends in a pair of indices", call.span, fix)
    elif written is None:
        raise fault(f"`{family.name}` must name the index that it spans", call.span, _usage(call, family))
    else:
        over = (indices.named(written),)
        if over[0] not in letters:
            fix = f"a `{family.name}` has one value for each label: end the name in `_{over[0]}`"
            raise fault(f"the index `{over[0]}` is not in the subscript on the left", written.span, fix)
    if any(indices.parent(letter) or letter not in indices.axes(letters) for letter in over):
        raise fault(f"`{family.name}` cannot span a nested index or its parent", call.span)
    return over


def _partner(cov: Expr, over: str, letters: tuple[str, ...], indices: Indices) -> str:
    partners = [letter for letter in cov.free - set(letters) if indices[letter].extent == indices[over].extent]
    if over not in cov.free or len(partners) != 1:
        found = quoted(indices.ordered(cov.free)) or "no index"
        raise fault(
            f"a covariance runs over `{over}` and one more index with the same labels; this has {found}",
            cov.span,
            f"declare a pair, as in `index {over}, l = ...`, and write `cov=S_{over}l`",
        )
    return partners[0]

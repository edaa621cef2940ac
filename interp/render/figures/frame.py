"""What `plot` needs of anything that it draws: fits, a verification, or a fit in every cell."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from interp.data.labels import Label, Labels
from interp.errors import fault, suggest

ByName: TypeAlias = str | Mapping[str, str] | None
"""A text for each variable; or just one, for the quantity that is shown."""
Selection: TypeAlias = Mapping[str, Label | Sequence[Label]] | None
Limits: TypeAlias = tuple[float, float] | None
SYNTHETIC = "Synthetic data"


@dataclass(frozen=True)
class Frame:
    """What goes on a figure whatever its kind."""

    doubts: Sequence[str] = ()
    """Printed in red. With any, the figure is not to be trusted."""
    notes: Sequence[str] = ()
    shows_times: bool = False
    """Whether infinity means "not reached"."""
    why: str = "the sampler failed its checks"


def texts_by_name(given: ByName) -> dict[str, str]:
    """One without a name is under the empty one."""
    return {"": given} if isinstance(given, str) else dict(given or {})


def text_for(given: ByName, name: str) -> str:
    """Of a result that shows one quantity at a time."""
    texts = texts_by_name(given)
    for other in texts.keys() - {"", name}:
        raise fault(f"the figure shows `{name}`, and not `{other}`", fix="give the text without a name")
    return texts.get(name) or texts.get("", "")


def chosen_labels(select: Selection, offered: Mapping[str, Sequence[Label]]) -> dict[str, list[Label]]:
    """The selection in the result's own spelling."""
    found = {}
    for wanted, labels in (select or {}).items():
        dim = dimension_named(wanted, offered)
        own = Labels(list(dict.fromkeys(offered[dim])))
        found[dim] = [own_spelling(own, dim, label) for label in dict.fromkeys(one_or_more(labels))]
    return found


def dimension_named(wanted: str, offered: Iterable[str]) -> str:
    dims = {dim.casefold(): dim for dim in offered}
    if wanted.casefold() not in dims:
        raise fault(f"the result has no dimension `{wanted}`", fix=suggest(wanted, dims.values(), "it has"))
    return dims[wanted.casefold()]


def one_or_more(labels: Label | Sequence[Label]) -> list[Label]:
    return [labels] if isinstance(labels, str) or not isinstance(labels, Sequence) else list(labels)


def own_spelling(labels: Labels, dim: object, wanted: Label) -> Label:
    if (place := labels.position(wanted)) is None:
        raise fault(f"`{dim}` has no label `{wanted}`", fix=suggest(str(wanted), map(str, labels.values), "it has"))
    return labels.values[place]

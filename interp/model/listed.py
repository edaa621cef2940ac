"""The labels that a spec lists, one by one or as ranges."""

from collections.abc import Iterable

from interp.errors import fault
from interp.limits import MOST_LISTED_LABELS, check_limit
from interp.syntax import tree


def label_texts(listed: Iterable[tree.Text | tree.LabelRange]) -> tuple:
    """A list of labels apart from its place, spacing and quotes."""
    return tuple(
        x.value if isinstance(x, tree.Text) else (x.first.value, x.last.value, x.step and x.step.value) for x in listed
    )


def number_in(label: str) -> float | None:
    """The number that a label spells, if it spells one."""
    try:
        number = float(label.replace("−", "-"))
    except ValueError:
        return None
    return number if abs(number) < float("inf") and "_" not in label else None


def range_ends(labels: tree.LabelRange) -> tuple[float, float]:
    first, last = number_in(labels.first.value), number_in(labels.last.value)
    if first is None or last is None:
        raise fault("a range runs between two numbers", labels.span, "list other labels one by one")
    if first > last:
        raise fault("this range runs backwards", labels.span, f"write `{labels.last.value}..{labels.first.value}`")
    return first, last


def stepped_labels(labels: tree.LabelRange) -> list[str]:
    """Those of `2020..2100 by 10`, or of `1..3`."""
    first, step, number = _steps(labels)
    return [f"{round(first + place * step, 12):z.15g}" for place in range(number)]


def listed_labels(listed: Iterable[tree.Text | tree.LabelRange]) -> list[str]:
    """The labels written in a spec, with each range counted out."""
    check_listed(listed := list(listed))
    return [label for x in listed for label in ([x.value] if isinstance(x, tree.Text) else stepped_labels(x))]


def count_listed(listed: Iterable[tree.Text | tree.LabelRange]) -> int:
    return sum(1 if isinstance(x, tree.Text) else _steps(x)[2] for x in listed)


def check_listed(listed: list[tree.Text | tree.LabelRange]) -> None:
    if listed:
        check_limit("the spec lists {} labels", count_listed(listed), MOST_LISTED_LABELS, listed[-1].span)


def _steps(labels: tree.LabelRange) -> tuple[float, float, int]:
    """The first label, the step, and the number of labels."""
    first, last = range_ends(labels)
    step = number_in(labels.step.value) if labels.step else 1
    if step is None or step <= 0:
        raise fault("the step of a range is a positive number", labels.span)
    steps = (last - first) / step
    if steps >= MOST_LISTED_LABELS or not (labels.step or (first.is_integer() and last.is_integer())):
        raise fault(f"a listed range counts at most {MOST_LISTED_LABELS:,} whole numbers", labels.span)
    if abs(steps - round(steps)) > 1e-6:
        fix = f"a range includes both ends: stop at {first + int(steps) * step:.12g}"
        raise fault(f"steps of {step:g} do not lead from {first:g} to {last:g}", labels.span, fix)
    return first, step, round(steps) + 1

"""`plot`: from results to the kind of figure that was asked for, or to the one that suits them best."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real

from interp.data.labels import Label
from interp.errors import fault, suggest
from interp.model.indices import number_in
from interp.model.times_reached import times_reached
from interp.render.figures.canvas import INCHES, Plot, styled
from interp.render.figures.chart import Chart, NotApplicable, only
from interp.render.figures.kinds import KINDS
from interp.render.figures.marks import DARK
from interp.render.figures.subject import ByName, Results, Subject
from interp.render.figures.times import is_time
from interp.render.table import UNTRUSTED, WARNING_COLOUR
from interp.wording import listing, quoted

_OF_THE_ANSWER = list(KINDS)[: list(KINDS).index("forest") + 1]
"""Unless a kind is named, the first of these that applies is drawn."""
_OF_ANY_TARGET = ("reached", "map", "fan")
"""If the first target is not of the sort that these show, they take the first that is."""


def plot(
    results: Results,
    kind: str | None = None,
    *,
    var: str | Sequence[str] = (),
    select: Mapping[str, Label | Sequence[Label]] | None = None,
    units: ByName = None,
    label: ByName = None,
    beside: str | Sequence[str] = (),
    title: str = "",
    width: str | float | None = None,
    xlim: Sequence[float] | None = None,
    ylim: Sequence[float] | None = None,
) -> Plot:
    """A figure of one or several results, or of their files; a mapping gives them names for the legend.

    `var` names the quantities to show, and `select` some of their labels. `units` and `label` take a text for the
    quantity shown, or a mapping from names. `beside` names an assessed range.
    `width` is "one-column", "two-column" or centimetres.
    """
    if kind is not None and kind not in KINDS:
        raise fault(f"there is no kind of figure `{kind}`", fix=suggest(kind, KINDS, "there are"))
    inches, limits = _inches(width), _limits(xlim=xlim, ylim=ylim)
    subject = Subject(results, var, select, units, label, beside, **limits)
    subject, kind, chart = _chosen(subject, kind)
    if unused := subject.unused_selection:
        raise fault(f"nothing that this figure shows runs over {quoted(sorted(map(str, unused)))}", fix="drop --select")
    if beside and not len(only(chart.numbers, "assessed")):
        raise fault(f"this `{kind}` figure has no place for --beside", fix="choose the kind `fan` or `ranges`")
    return drawn(subject, kind, chart, inches, title)


def applicable(subject: Subject) -> Iterator[tuple[Subject, str, Chart]]:
    """Each kind that applies, with the subject that it shows."""
    for kind in KINDS:
        with contextlib.suppress(NotApplicable):
            yield _charted(subject, kind, renamed=False)


def drawn(subject: Subject, kind: str, chart: Chart, inches: float | None = None, title: str = "") -> Plot:
    """With whatever a reader must know about the fits, on the figure and beside the numbers."""
    records = subject.records

    def marked(mark: str, names: list[str]) -> list[str]:
        return [mark if len(names) == len(records) else f"{mark} ({listing(names)})"] * bool(names)

    doubts = marked(UNTRUSTED, [x.name for x in records if not x.result.ok])
    notes = marked("Priors only", [x.name for x in records if x.is_prior_only])
    notes += marked("Synthetic data", [x.name for x in records if any(source["synthetic"] for source in x.sources)])
    caption = " ".join([*(f"{each}." for each in (*doubts, *notes)), chart.caption])
    with styled():
        figure = Plot(kind, chart.numbers.assign(caution="; ".join([*doubts, *notes])), caption, not doubts, inches)
        if any(x.variable in times_reached(fit.model) for fits in subject.quantities for fit, x in fits.items()):
            figure.infinity = "not\nreached"
        chart.draw(figure, chart.numbers)
        for ax in figure.panel_axes:
            ax.set(**{name: ends for name, ends in (("xlim", subject.xlim), ("ylim", subject.ylim)) if ends})
        if notes or chart.remarks:
            figure.head(". ".join([*notes, *chart.remarks]), fontsize=7, color=DARK, fontstyle="italic")
        for doubt in doubts:
            figure.head(f"{doubt}: the sampler failed its checks", fontsize=7, color=WARNING_COLOUR, fontweight="bold")
        if title:
            figure.head(title, fontsize=8.5)
        figure.complete()
    return figure


def _chosen(subject: Subject, kind: str | None) -> tuple[Subject, str, Chart]:
    for each in _OF_THE_ANSWER if kind is None else ():
        with contextlib.suppress(NotApplicable):
            if (chart := KINDS[each](subject)).is_of_answer:
                return subject, each, chart
    kind = kind or "posterior"
    try:
        return _charted(subject, kind, renamed=True)
    except NotApplicable as reason:
        others = [name for _, name, _ in applicable(subject)]
        fix = f"the kinds that apply are {quoted(others, 99)}" if others else "choose a quantity with --var"
        raise fault(f"a `{kind}` figure does not apply: {reason}", fix=fix) from None


def _charted(subject: Subject, kind: str, renamed: bool) -> tuple[Subject, str, Chart]:
    try:
        return subject, kind, KINDS[kind](subject)
    except NotApplicable:
        for name in _other_targets(subject, kind) if kind in _OF_ANY_TARGET and not subject.asked else ():
            with contextlib.suppress(NotApplicable):
                return (other := subject.about(name, renamed)), kind, KINDS[kind](other)
        raise


def _other_targets(subject: Subject, kind: str) -> Iterator[str]:
    """The uncertain ones that every fit has. For a fan, only those over time."""
    record = subject.records[0]
    for name in (each.name for each in record.result.quantities if each.is_target):
        quantity = record.reported[name]
        is_series = any(is_time(quantity.values, dim) for dim in quantity.dims)
        is_shared = all(name in each.reported for each in subject.records)
        if is_shared and quantity.variable in record.model.unknowns and (is_series or kind != "fan"):
            yield name


def _inches(width: str | float | None) -> float | None:
    if width is None or width in INCHES:
        return INCHES.get(str(width))
    if not 5 <= (centimetres := number_in(str(width)) or 0) <= 100:
        raise fault(f"there is no width {width!r}", fix=f"choose {', '.join(INCHES)} or from 5 to 100 centimetres")
    return centimetres / 2.54


def _limits(**given: Sequence[float] | None) -> dict[str, tuple[float, float]]:
    limits = {}
    for name, ends in given.items():
        if ends is not None:
            if len(ends) != 2 or not all(isinstance(x, Real) and math.isfinite(x) for x in ends) or ends[0] >= ends[1]:
                raise fault(f"`{name}` takes two numbers, the lower first, not {ends!r}")
            limits[name] = ends[0], ends[1]
    return limits

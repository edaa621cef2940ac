"""`plot`: from results to the kind of figure that was asked for, or to the one that suits them best."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Real

from interp.data.labels import Label
from interp.errors import fault, suggest
from interp.model.indices import number_in
from interp.render.figures.canvas import INCHES, Plot, styled
from interp.render.figures.chart import Chart, NotApplicable
from interp.render.figures.kinds import constraint, fan, forest, influence, posterior, predictive, prior, sweep
from interp.render.figures.kinds import sensitivity as power_scaling
from interp.render.figures.marks import DARK
from interp.render.figures.subject import ByName, Results, Subject
from interp.render.table import UNTRUSTED, WARNING_COLOUR
from interp.wording import listing, quoted

KINDS: dict[str, Callable[[Subject], Chart]] = {
    "sensitivity": power_scaling.chart,
    "influence": influence.chart,
    "sweep": sweep.chart,
    "fan": fan.chart,
    "constraint": constraint.chart,
    "posterior": posterior.chart,
    "forest": forest.chart,
    "prior": prior.chart,
    "predictive": predictive.chart,
}
_OF_THE_ANSWER = [kind for kind in KINDS if kind not in ("prior", "predictive")]
"""Unless a kind is named, the first of these that applies is drawn."""


def plot(
    results: Results,
    kind: str | None = None,
    *,
    var: str | Sequence[str] = (),
    select: Mapping[str, Label | Sequence[Label]] | None = None,
    units: ByName = None,
    label: ByName = None,
    title: str = "",
    width: str | float | None = None,
    xlim: Sequence[float] | None = None,
    ylim: Sequence[float] | None = None,
) -> Plot:
    """A figure of one or several results, or of their files; a mapping gives them names for the legend.

    `var` names the quantities to show, and `select` some of their labels. `units` and `label` take a text for the
    quantity shown, or a mapping from names. `width` is "one-column", "two-column" or centimetres.
    """
    if kind is not None and kind not in KINDS:
        raise fault(f"there is no kind of figure `{kind}`", fix=suggest(kind, KINDS, "there are"))
    inches, limits = _inches(width), _limits(xlim=xlim, ylim=ylim)
    subject = Subject(results, var, select, units, label, **limits)
    kind, chart = _chosen(subject, kind)
    if unused := subject.unused_selection:
        raise fault(f"nothing that this figure shows runs over {quoted(sorted(map(str, unused)))}", fix="drop --select")
    figure = drawn(subject, kind, chart, inches, title)
    for ax in figure.axes:
        ax.set(**limits)
    return figure


def applicable(subject: Subject, kinds: Iterable[str] = KINDS) -> Iterator[tuple[str, Chart]]:
    for kind in kinds:
        try:
            yield kind, KINDS[kind](subject)
        except NotApplicable:
            continue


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
        chart.draw(figure, chart.numbers)
        if notes or chart.remarks:
            figure.head(". ".join([*notes, *chart.remarks]), fontsize=7, color=DARK, fontstyle="italic")
        for doubt in doubts:
            figure.head(f"{doubt}: the sampler failed its checks", fontsize=7, color=WARNING_COLOUR, fontweight="bold")
        if title:
            figure.head(title, fontsize=8.5)
    return figure


def _chosen(subject: Subject, kind: str | None) -> tuple[str, Chart]:
    if kind is None and (first := next(applicable(subject, _OF_THE_ANSWER), None)):
        return first
    kind = kind or "posterior"
    try:
        return kind, KINDS[kind](subject)
    except NotApplicable as reason:
        others = [name for name, _ in applicable(subject)]
        fix = f"the kinds that apply are {quoted(others, 99)}" if others else "choose a quantity with --var"
        raise fault(f"a `{kind}` figure does not apply: {reason}", fix=fix) from None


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

"""Spec: the way through, from text to a result. Heavy libraries are imported only by the steps that need them."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from interp.errors import InterpError, InterpWarning, fault
from interp.model.build import build_model
from interp.model.model import Model
from interp.options import (
    DRAWS,
    FEWEST_SIMULATIONS,
    LARGEST_SEED,
    MOST_DRAWS,
    MOST_SIMULATIONS,
    SIMULATIONS,
    VERIFY_DRAWS,
    Method,
    Options,
    checked_options,
    whole_number,
)
from interp.output import expanded
from interp.progress import progress_bar
from interp.resources import shipped_specs
from interp.results.account import counts
from interp.results.outline import Outline
from interp.syntax.files import SpecFile, load_file, load_text, title_of, with_settings

if TYPE_CHECKING:
    from interp.analysis.comparison import Comparison
    from interp.analysis.sensitivity_report import Sensitivity
    from interp.calibration.calibration import Calibration
    from interp.cells.cells import Cells
    from interp.compile.known import Known
    from interp.data.sources import Data, Selection
    from interp.render.diagram.diagram import Diagram
    from interp.render.equations.equations import Equations
    from interp.results.result import Result
    from interp.results.statistics import Wanted
    from interp.simulate.simulation import Simulation
    from interp.simulate.template import Sizes
    from interp.workers import Scheduler


class Spec:
    """A checked spec, made by `load` or `parse`. Every fault in it, its data or a call raises InterpError."""

    def __init__(self, file: SpecFile, settings: str | Sequence[str] = ()) -> None:
        self._file = with_settings(file, [settings] if isinstance(settings, str) else settings)
        self._model = build_model(self._file)

    @property
    def title(self) -> str:
        return self._model.title

    @property
    def name(self) -> str:
        """That of its file."""
        return self._written.name

    @property
    def text(self) -> str:
        """The spec as written, without its includes and settings."""
        return self._written.text

    def set(self, *statements: str) -> Spec:
        """A new Spec in which these statements replace those of the same role and name, as `--set` does."""
        return Spec(self._file, statements)

    def check(self, data: Data = None, *, select: Selection | None = None) -> Outline:
        """Shapes, spreads and what will be integrated out. With data, every check that needs no sampling."""
        return Outline(self._model, None if data is None and not select else self._bind(data, select))

    def fit(
        self,
        data: Data = None,
        *,
        select: Selection | None = None,
        draws: int = DRAWS,
        seed: int = 0,
        method: Method = "auto",
        prior_only: bool = False,
        progress: bool = True,
    ) -> Result:
        """The posterior. The same call gives the same draws. A fit in doubt has `ok` false, and warns."""
        options = checked_options(select, draws, seed, method, prior_only)
        known = self._bind_to_fit(data, options)
        with progress_bar(progress) as show:
            from interp.pipeline import fit

            result = fit(self._file, known, options, show).result
        _warn(result)
        return result

    def fit_by(
        self,
        by: str | Sequence[str],
        data: Data = None,
        *,
        select: Selection | None = None,
        draws: int = DRAWS,
        seed: int = 0,
        method: Method = "auto",
        prior_only: bool = False,
        keep_draws: bool = False,
        scheduler: Scheduler = None,
        resume: str | os.PathLike | None = None,
        progress: bool = True,
        **wanted: Unpack[Wanted],
    ) -> Cells:
        """One independent fit for each label of these dimensions, summarised with the options of `Result.table`.

        Finished chunks are kept in the folder `resume`, and the same call takes them from there.
        """
        from interp.cells.run import fit_cells, job_for
        from interp.data.sources import open_sources
        from interp.workers import connected

        options, names = (
            checked_options(select, draws, seed, method, prior_only),
            [by] if isinstance(by, str) else [*by],
        )
        self._check_reportable()
        sources, folder = open_sources(data, select), expanded(resume) if resume else None
        job = job_for(self._file, sources, names, options, wanted, keep_draws)
        with connected(scheduler) as client, progress_bar(progress) as show:
            cells = fit_cells(job, sources, names, client, folder, show)
        _warn(cells)
        return cells

    def sweep(
        self,
        sweep: str | Sequence[str],
        data: Data = None,
        *,
        select: Selection | None = None,
        draws: int = DRAWS,
        seed: int = 0,
        method: Method = "auto",
        prior_only: bool = False,
        progress: bool = True,
    ) -> Comparison:
        """One fit for each value of `rho = 0, 0.5, 0.9`; with several sweeps, for each combination."""
        from interp.analysis.compare import fit_variants
        from interp.analysis.variants import swept

        options = checked_options(select, draws, seed, method, prior_only)
        return fit_variants(swept(self, sweep), data, options, progress, False, [], targets_only=False)

    def sensitivity(
        self,
        data: Data = None,
        *,
        select: Selection | None = None,
        draws: int = DRAWS,
        seed: int = 0,
        method: Method = "auto",
        progress: bool = True,
    ) -> Sensitivity:
        """How far the first target moves with each prior's strength and without each model; what the data inform."""
        options, model = checked_options(select, draws, seed, method), self._model
        if model.draw_keeps or any(target.value.variable in model.after_draws for target in model.targets[:1]):
            raise fault("draws that the spec selects or pools cannot be reweighted", fix="vary it with --sweep instead")
        known = self._bind_to_fit(data, options)
        with progress_bar(progress) as show:
            from interp.analysis.sensitivity import sensitivity_of
            from interp.pipeline import fit

            found = sensitivity_of(fit(self._file, known, options, show), show)
        _warn(found.result)
        return found

    def calibrate(
        self,
        data: Data = None,
        *,
        select: Selection | None = None,
        sizes: Sizes | None = None,
        simulations: int = SIMULATIONS,
        draws: int = VERIFY_DRAWS,
        seed: int = 0,
        method: Method = "auto",
        progress: bool = True,
    ) -> Calibration:
        """Checks the computation by fits to data simulated from the spec, laid out as `data` or `sizes`."""
        options, model = checked_options(select, draws, seed, method), self._whole_model()
        # With fewer, the draws' stratification would show in the ranks.
        whole_number("draws", draws, VERIFY_DRAWS, MOST_DRAWS)
        simulations = whole_number("simulations", simulations, FEWEST_SIMULATIONS, MOST_SIMULATIONS)
        if all(model.unknowns.isdisjoint(each.reads) for each in model.evidence):
            message = "no likelihood or `assess` bears on an unknown, so this spec has no posterior to calibrate"
            raise fault(message, fix="`interp verify` tests a weighting or a plug-in method")
        uses_placeholders = data is None and not select and self._needs_data
        if sizes and not uses_placeholders:
            raise fault("the data or the spec decide the labels, so they cannot be given sizes", fix="drop --size")
        known = self._bind_to_placeholders(sizes or {}) if uses_placeholders else self._bind(data, select)
        with progress_bar(progress) as show:
            from interp.calibration.run import calibrate

            found = calibrate(self._file, known, options, simulations, show)
        _warn(found)
        return found

    def compile(self, data: Data = None, *, select: Selection | None = None) -> str:
        """NumPyro source that runs without interp. Given the data, it holds them, and fits them when run."""
        from interp.compile.script import write_script

        model = self._whole_model()
        return write_script(
            model, None if data is None and not select and self._needs_data else self._bind(data, select)
        )

    def simulate(
        self, data: Data = None, *, select: Selection | None = None, sizes: Sizes | None = None, seed: int = 0
    ) -> Simulation:
        """Synthetic data from the priors. Labels come from `data` if given, else from `sizes`: `{"model": 30}`."""
        from interp.data.sources import open_sources
        from interp.simulate.simulation import simulate

        seed = whole_number("seed", seed, 0, LARGEST_SEED)
        return simulate(self._whole_model(), open_sources(data, select), sizes or {}, seed)

    def draw(
        self,
        data: Data = None,
        *,
        select: Selection | None = None,
        distributions: bool = False,
        descriptions: bool = False,
        hide_definitions: bool = False,
        mark_includes: bool = False,
        legend: bool = False,
        greyscale: bool = False,
        width: str | None = None,
        fragment: bool = False,
    ) -> Diagram:
        """The plate diagram. Data add the plates' sizes. `width` is "one-column" or "two-column"."""
        from interp.render.diagram.diagram import Diagram
        from interp.render.diagram.options import DrawOptions
        from interp.render.equations.written import Written

        options = DrawOptions(
            distributions, descriptions, hide_definitions, mark_includes, legend, greyscale, width, fragment
        )
        sizes = {} if data is None and not select else counts(self._bind(data, select))
        return Diagram(Written(self._file, self._model), options, sizes)

    def latex(self, *, fragment: bool = False) -> Equations:
        """The equations and a table of symbols. A fragment has no preamble."""
        from interp.render.equations.equations import Equations
        from interp.render.equations.written import Written

        return Equations(Written(self._file, self._model), fragment)

    def _repr_html_(self) -> str:
        from interp.notebook import spec_html

        return spec_html(self)

    def __repr__(self) -> str:
        return f"<interp.Spec {self.title!r}>"

    @property
    def _written(self) -> SpecFile:
        return next(file for file in self._file.with_includes() if not file.is_setting)

    @property
    def _needs_data(self) -> bool:
        model = self._model
        return any(x.origins for x in model.variables.values()) or any(x.names for x in model.indices.values())

    def _whole_model(self) -> Model:
        if self._model.gaps:
            raise InterpError(*self._model.gaps)
        return self._model

    def _check_reportable(self) -> None:
        model = self._whole_model()
        if not model.targets and not model.latents:
            raise fault("this spec has no unknown and no target, so there is nothing to report", fix="add `target X`")

    def _bind_to_fit(self, data: Data, options: Options) -> Known:
        self._check_reportable()
        if options.prior_only and data is None and not options.select and self._needs_data:
            return self._bind_to_placeholders({})
        return self._bind(data, options.select)

    def _bind(self, data: Data, select: Selection | None) -> Known:
        from interp.compile.keep import apply_keeps
        from interp.compile.known import Known
        from interp.compile.validate import validate
        from interp.data.bind import bind
        from interp.data.sources import open_sources
        from interp.units.reconcile import reconciled

        model = self._model
        known = Known(model, apply_keeps(model, reconciled(model, bind(model, open_sources(data, select)))))
        validate(known)
        return known

    def _bind_to_placeholders(self, sizes: Sizes) -> Known:
        from interp.simulate.placeholders import bind_to_placeholders

        return bind_to_placeholders(self._model, sizes)


def load(spec: str | os.PathLike, *, set: str | Sequence[str] = ()) -> Spec:
    """The spec in this file, or the shipped spec of this name."""
    return Spec(load_file(Path(spec)), set)


def parse(text: str, *, set: str | Sequence[str] = ()) -> Spec:
    """The spec in this string. Its includes are found in the working folder, else among the shipped specs."""
    return Spec(load_text(text, "<spec>"), set)


def specs() -> dict[str, str]:
    """The title of each shipped spec, by name."""
    return {name: title_of(path) for name, path in shipped_specs().items()}


def _warn(result: Result | Cells | Calibration) -> None:
    for message in result.warnings:
        warnings.warn(message, InterpWarning, stacklevel=3)

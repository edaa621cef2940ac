"""Spec: the way through, from text to a result. Heavy libraries are imported only by the steps that need them."""

from __future__ import annotations

import operator
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from interp.errors import InterpError, InterpWarning, fault
from interp.model.build import build_model
from interp.model.model import Model
from interp.progress import progress_bar
from interp.render.outline import Outline
from interp.resources import shipped_specs
from interp.syntax.files import SpecFile, load_file, load_text, with_settings

if TYPE_CHECKING:
    from interp.compile.known import Known
    from interp.data.sources import Data, Selection
    from interp.results.result import Result
    from interp.simulate.simulation import Simulation
    from interp.simulate.template import Sizes

METHODS = ("auto", "nuts")
DRAWS = 4000
FEWEST_DRAWS, MOST_DRAWS = 20, 1_000_000


class Spec:
    """A checked spec, made by `load` or `parse`. Every fault in it, its data or a call raises InterpError."""

    def __init__(self, file: SpecFile, settings: str | Sequence[str] = ()) -> None:
        self._file = with_settings(file, [settings] if isinstance(settings, str) else settings)
        self._model = build_model(self._file)

    @property
    def title(self) -> str:
        return self._model.title

    @property
    def text(self) -> str:
        """The spec as written, without its includes and settings."""
        return next(file.text for file in self._file.with_includes() if not file.is_setting)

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
        method: Literal["auto", "nuts"] = "auto",
        progress: bool = True,
    ) -> Result:
        """The posterior. The same call gives the same draws. A fit in doubt has `ok` false, and warns."""
        if method not in METHODS:
            raise fault(f"there is no method `{method}`", fix="the methods are `auto` and `nuts`")
        draws, seed = _whole("draws", draws, FEWEST_DRAWS, MOST_DRAWS), _whole("seed", seed, 0, 2**63 - 1)
        known = self._bind(data, select, self._whole_model(to_report=True))

        with progress_bar(progress) as show:
            show("starting", None)
            import numpy as np

            from interp.infer.engine import infer
            from interp.results.result import Result
            from interp.results.tree import build_tree

            drawn = infer(known, method, -(-draws // 4) * 4, np.random.default_rng(seed), show)
            call = {"seed": seed, "draws": draws, "method": method, "select": dict(select or {})}
            result = Result(build_tree(self._file, known, drawn, call))
        for message in result.diagnostics["warnings"]:
            warnings.warn(message, InterpWarning, stacklevel=2)
        return result

    def compile(self, data: Data = None, *, select: Selection | None = None) -> str:
        """NumPyro source that runs without interp. Given the data, it holds them, and fits them when run."""
        from interp.compile.script import write_script

        model = self._whole_model()
        needs_data = any(x.origins for x in model.variables.values()) or any(x.names for x in model.indices.values())
        return write_script(model, None if data is None and not select and needs_data else self._bind(data, select))

    def simulate(
        self, data: Data = None, *, select: Selection | None = None, sizes: Sizes | None = None, seed: int = 0
    ) -> Simulation:
        """Synthetic data from the priors. Labels come from `data` if given, else from `sizes`: `{"model": 30}`."""
        from interp.data.sources import open_sources
        from interp.simulate.simulation import simulate

        seed = _whole("seed", seed, 0, 2**63 - 1)
        return simulate(self._whole_model(), open_sources(data, select), sizes or {}, seed)

    def __repr__(self) -> str:
        return f"<interp.Spec {self.title!r}>"

    def _whole_model(self, to_report: bool = False) -> Model:
        model = self._model
        if model.gaps:
            raise InterpError(*model.gaps)
        if to_report and not model.targets and not model.latents:
            raise fault("this spec has no unknown and no target, so there is nothing to report", fix="add `target X`")
        return model

    def _bind(self, data: Data, select: Selection | None, model: Model | None = None) -> Known:
        from interp.compile.keep import apply_keeps
        from interp.compile.known import Known
        from interp.compile.validate import validate
        from interp.data.bind import bind
        from interp.data.sources import open_sources

        model = model or self._model
        known = Known(model, apply_keeps(model, bind(model, open_sources(data, select))))
        validate(known)
        return known


def load(spec: str | os.PathLike, *, set: str | Sequence[str] = ()) -> Spec:
    """The spec in this file, or the shipped spec of this name."""
    return Spec(load_file(Path(spec)), set)


def parse(text: str, *, set: str | Sequence[str] = ()) -> Spec:
    """The spec in this string. Its includes are found in the working folder, else among the shipped specs."""
    return Spec(load_text(text, "<spec>"), set)


def specs() -> dict[str, str]:
    """The title of each shipped spec, by name."""
    return {name: load_file(path).title for name, path in shipped_specs().items()}


def _whole(name: str, value: int, least: int, most: int) -> int:
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise fault(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")
    return operator.index(value)

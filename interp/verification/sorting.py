"""`--relatives` and `--subset`: a group or a condition, written in the spec's own language, sorts the models."""

from __future__ import annotations

import dataclasses
import re

import numpy as np

from interp.compile.keep import apply_keeps
from interp.compile.known import Known
from interp.compile.validate import check_arithmetic, compute_checked, refuse_absent
from interp.data.bound import Bound
from interp.data.labels import likeness
from interp.errors import fault
from interp.model.build import build_model
from interp.model.expressions import TRUE
from interp.syntax.files import SpecFile, load_text
from interp.verification.roles import Roles


class Sorting:
    """The text is the name of a grouping, or a condition after any statements that it needs: `data E_m; E_m > 4`."""

    def __init__(self, text: str, option: str, file: SpecFile, roles: Roles) -> None:
        self._roles, self._option, indices = roles, option, roles.written.indices
        *before, self.name = (part.strip() for part in text.split(";"))
        declared = [*indices.groups, *re.findall(r"index\s+(\w)\s*=[^;]*\bof\b", text)]
        self._group = self.name if self.name in declared else ""
        self.is_declared = bool(self._group)
        is_word = re.fullmatch(r'(\w+\.)?(\w+|"[^"]+")', self.name)
        if is_word and not self._group and self.name not in roles.written.variables:
            self._group = next(letter for letter in "ZQJYXWVUzqjyxwvu" if letter not in indices)
            before.append(f"index {self._group} = {self.name} of {roles.letter} else {roles.letter}")
        layer = load_text(
            "; ".join([*before, f"require {f'present({self._group})' if self._group else self.name}"]), option
        )
        whole = build_model(dataclasses.replace(layer, includes=(file,)))
        self._test = next(each for each in whole.requirements if each.span.file == option)
        behind = whole.only(self._test.reads, requirements=(self._test,))
        dimensions = {whole.indices[letter].dimension for letter in behind.letters_in_use}
        keeps = tuple(
            x
            for x in whole.keeps
            if x.name not in roles.model_letters and whole.indices[x.name].dimension in dimensions
        )
        self.model = whole.only(
            self._test.reads.union(*(x.reads for x in keeps)), requirements=(self._test,), keeps=keeps
        )
        for gap in whole.gaps:
            raise fault(gap.message, gap.span, gap.fix)

    @property
    def is_grouping(self) -> bool:
        return bool(self._group)

    def classes(self, bound: Bound) -> dict:
        """By the likeness of each model's label: its group, or the condition or its denial, unless that is absent."""
        if self._group:
            names = bound.axes[self._group].names()
            found = zip(bound.members(self._group).names(), bound.groups(self._group), strict=True)
            return {likeness(model): names[place] for model, place in found if place >= 0}
        known, axes = self._evaluated(bound, 1, "one index over the models, as in `dT_m > 2`")
        found = zip(known.bound.axes[axes[0]].names(), known.array(self._test.condition, axes), strict=True)
        return {likeness(x): self.name if holds else f"not ({self.name})" for x, holds in found if holds == holds}

    def relatives(self, bound: Bound) -> dict:
        """By the likeness of each model's label, that of every model for which the condition holds."""
        known, axes = self._evaluated(bound, 2, "two indices over the models, the truth's first, as in `S_mn < D_m`")
        refuse_absent(known, self._test.condition, TRUE, self._option, self._test.span)
        truths, others = (list(map(likeness, known.bound.axes[letter].names())) for letter in axes)
        holds = known.mask(self._test.condition, axes)
        return {
            truth: {others[place] for place in np.flatnonzero(row)} for truth, row in zip(truths, holds, strict=True)
        }

    def _evaluated(self, bound: Bound, number: int, needs: str) -> tuple[Known, tuple[str, ...]]:
        known = Known(self.model, apply_keeps(self.model, bound))
        axes = tuple(sorted(known.axes_of(self._test.condition), key=lambda letter: letter != self._roles.letter))
        indices = self.model.indices
        over = [indices[(indices.parent(x) if number == 1 else None) or x].dimension for x in axes]
        if over != [self._roles.dimension] * number:
            raise fault(f"the condition of {self._option} needs {needs}", self._test.condition.span)
        compute_checked(known, self._test.reads)
        check_arithmetic(known, self._test)
        return known, axes

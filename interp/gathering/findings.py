"""The notes, warnings and faults of a call. A fault is said once for all the files that share it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from interp.errors import InterpError, Problem
from interp.gathering.files.search import File
from interp.wording import count, listing

_MOST_SHOWN = 12


@dataclass(frozen=True)
class Refusal:
    subject: str
    reason: str
    fix: str = ""

    @staticmethod
    def of(file: File, error: InterpError) -> Refusal:
        problem = error.problems[0]
        return Refusal(file.shown, problem.message.replace(str(file.path), "it"), problem.fix)


@dataclass
class Findings:
    """All that a call has to tell."""

    skip_bad: bool
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    conflicts: list[Problem] = field(default_factory=list)
    """These need a choice, so they are never skipped."""

    def conflict(self, message: str, fix: str) -> None:
        self.conflicts.append(Problem(message, fix=fix))

    def note(self, what: str, subjects: Iterable[object]) -> None:
        if distinct := list(dict.fromkeys(map(str, subjects))):
            self.notes.append(f"{what}: {listing(distinct, most=6)}")

    def warn(self, what: str, subjects: Iterable[object]) -> None:
        if distinct := list(dict.fromkeys(map(str, subjects))):
            self.warnings.append(f"{what}: {listing(distinct, most=12)}")

    def stop_at_faults(self, is_anything_left: bool = True) -> None:
        problems = list(dict.fromkeys(self.conflicts))
        if not self.skip_bad or not is_anything_left:
            way_on = "--skip-bad to go on without" if is_anything_left else ""
            for (reason, fix), subjects in self._grouped().items():
                fixes = "; or ".join(filter(None, [fix, way_on and f"add {way_on} {'them' if subjects[1:] else 'it'}"]))
                problems.append(Problem(f"{listing(subjects, most=3)}: {reason}", fix=fixes))
        if len(problems) > _MOST_SHOWN:
            problems[_MOST_SHOWN:] = [Problem(f"and {count(len(problems) - _MOST_SHOWN, 'more fault')}")]
        if problems:
            raise InterpError(*problems)

    def skipped(self) -> list[str]:
        return [f"left out {listing(subjects)}: {reason}" for (reason, _), subjects in self._grouped().items()]

    def _grouped(self) -> dict[tuple[str, str], list[str]]:
        groups = defaultdict(list)
        for refusal in dict.fromkeys(self.refusals):
            groups[refusal.reason, refusal.fix].append(refusal.subject)
        return groups

"""Results go to stdout; what was used, and warnings, to stderr."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from interp.text import account_text, printable

if TYPE_CHECKING:
    from interp import Calibration, Cells, Comparison, Result, Sensitivity, Table, Verification

UNTRUSTWORTHY = 3


@dataclass(frozen=True)
class Output:
    form: str
    wanted: dict[str, Any]

    def show(self, found: Result | Comparison | Verification | Calibration | Cells) -> int:
        """Returns the exit status."""
        note(account_text(found.account) + "\n")
        if self.form == "json":
            print_json(found.to_dict(**self.wanted))
        else:
            remarks = getattr(found, "remarks", [])
            table = getattr(found, "overview", found.table) if self.form == "text" else found.table
            self._print(table(**self.wanted), {"notes": remarks} if remarks else {})
        return _status(found)

    def show_sensitivity(self, found: Sensitivity) -> int:
        from interp.analysis.sensitivity_report import MODELS_SHOWN

        note(account_text(found.result.account) + "\n")
        if self.form == "json":
            print_json(found.to_dict(**self.wanted))
        else:
            self._print(found.table(None if self.form == "csv" else MODELS_SHOWN, **self.wanted), found.findings)
        return _status(found.result)

    def _print(self, table: Table, words: dict[str, list[str]]) -> None:
        """Words follow a text table, but stay out of a file that a program will read."""
        click.echo(
            table.to_csv() if self.form == "csv" else table.to_latex() if self.form == "latex" else f"{table}\n",
            nl=False,
        )
        if words:
            click.echo(f"\n{account_text(words)}", err=self.form != "text")


def print_json(content: dict[str, Any]) -> None:
    click.echo(json.dumps(content, allow_nan=False))


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def _status(found: Result | Comparison | Verification | Calibration | Cells) -> int:
    if found.warnings:
        note("\n" + "\n".join(f"warning: {line}" for line in found.warnings))
    return 0 if found.ok else UNTRUSTWORTHY

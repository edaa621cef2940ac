"""Specs in Jupyter: how one is shown, and the `%%interp` cell that `%load_ext interp` adds."""

from __future__ import annotations

import keyword
from html import escape
from typing import TYPE_CHECKING

from interp.errors import InterpError, fault
from interp.render.equations.legible import one_line
from interp.spec import Spec, parse

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def spec_html(spec: Spec) -> str:
    """The title, over the diagram and the equations side by side."""
    diagram = spec.draw().to_svg() if spec._model.variables else ""
    return (
        f"<p><strong>{escape(one_line(spec.title))}</strong></p>\n"
        '<div style="display: flex; flex-wrap: wrap; gap: 1em 3em; align-items: flex-start">\n'
        f'<div style="max-width: 100%; overflow-x: auto">{diagram}</div>\n{spec.latex().to_html()}\n</div>'
    )


def add_cell_magic(shell: InteractiveShell) -> None:
    from IPython.core.error import UsageError

    def interp(line: str, cell: str) -> Spec:
        """Hold a spec: `%%interp NAME` shows it and assigns it to NAME, which is `spec` by default."""
        name = line.strip() or "spec"
        try:
            if not name.isidentifier() or keyword.iskeyword(name):
                raise fault(f"`{name}` cannot name a Python variable", fix="start the cell with `%%interp my_spec`")
            spec = parse(cell)
        except InterpError as error:
            # IPython prints this kind without a traceback, which would only hide the message.
            raise UsageError(f"\n{error}") from None
        shell.user_ns[name] = spec
        return spec

    shell.register_magic_function(interp, "cell")

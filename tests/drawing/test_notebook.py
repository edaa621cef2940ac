"""Specs in Jupyter."""

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


@pytest.fixture
def shell(tmp_path):
    made = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), ipython_dir=str(tmp_path))
    made.run_cell("%load_ext interp")
    yield made
    made.cleanup()
    InteractiveShell.clear_instance()


def test_a_cell_holds_a_spec_that_shows_as_its_diagram_and_equations(shell):
    ran = shell.run_cell('%%interp mine\n"A title"\nrho ~ Beta(5, 5)\ntarget rho')
    assert ran.result is shell.user_ns["mine"] and ran.result.title == "A title"
    html = shell.display_formatter.format(ran.result)[0]["text/html"]
    assert "<svg" in html and "<mi>ρ</mi>" in html and "<script" not in html
    assert "image/svg+xml" in shell.display_formatter.format(ran.result.draw())[0]


def test_an_unnamed_cell_is_called_spec(shell):
    assert shell.run_cell("%%interp\nx = 1").result is shell.user_ns["spec"]


@pytest.mark.parametrize(
    ("cell", "message"),
    [("%%interp\nx ~ N(0, 0.1)", "x ~ N(0, 0.1)"), ("%%interp my spec\nx = 1", "cannot name a Python variable")],
)
def test_a_mistake_shows_without_a_traceback(shell, capsys, cell, message):
    assert not shell.run_cell(cell).success
    out, err = capsys.readouterr()
    assert message in err and "Traceback" not in out + err and "spec" not in shell.user_ns

"""docs/api.md against the public names and their signatures."""

import inspect
import re

import pytest
from pages import prose_of, tables_in

import interp

SECTIONS = dict(re.findall(r"^##+ (.*)\n((?:(?!#).*\n)*)", prose_of("api.md"), re.MULTILINE))
CLASSES = [name for name in interp.__all__ if inspect.isclass(getattr(interp, name))]

# Members that only the rest of the package uses.
INTERNAL = {
    "Comparison": {"notes", "pool", "targets_only"},
    "Diagram": {"layout"},
    "Plot": {"complete", "finish", "head", "infinity", "key", "panel_axes", "panels", "scale", "widen"},
    "Result": {"quantities"},
    "Sensitivity": {"changes", "changes_to", "target"},
    "Table": {"columns", "further", "label_names", "rows", "title"},
    "Verification": {"about", "cases_at", "of"},
}


def listed(heading):
    cells = [next(iter(row.values())) for table in tables_in(SECTIONS[heading]) for row in table]
    return {code for cell in cells for code in cell.split("`, `")}


def as_listed(name, member):
    if not inspect.isfunction(member):
        return name
    parameters = inspect.signature(member).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"{name}{inspect.Signature(plain)}"


def public_members(cls):
    """Methods, properties, fields and attributes, but for those of another library's base class."""
    ours = [each for each in cls.__mro__ if each.__module__.startswith("interp.")]
    names = {name for each in ours for name in [*vars(each), *inspect.get_annotations(each)]}
    names |= {name for each in ours for name in re.findall(r"self\.(\w+)(?=[^\n(]* = )", inspect.getsource(each))}
    foreign = {name for each in cls.__mro__ if each not in ours for name in vars(each)}
    return {name for name in names - foreign if not name.startswith("_")}


def test_every_function_is_listed_with_its_signature():
    assert listed("Functions") == {as_listed(x, getattr(interp, x)) for x in interp.__all__ if x not in CLASSES}


@pytest.mark.parametrize("name", CLASSES)
def test_every_member_is_listed_with_its_signature(name):
    cls, is_result = getattr(interp, name), f"`{name}`" in SECTIONS["Every result"].split("|")[0]
    members = public_members(cls) - INTERNAL.get(name, set())
    expected = {as_listed(member, getattr(cls, member, None)) for member in members}
    assert listed(name) | (listed("Every result") if is_result else set()) == expected

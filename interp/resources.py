"""Where the grammar and the shipped specs are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent

GRAMMAR = _ROOT / "grammar" / "interp.lark"


def shipped_specs() -> dict[str, Path]:
    return {path.stem: path for path in sorted((_ROOT / "specs").rglob("*.interp"))}

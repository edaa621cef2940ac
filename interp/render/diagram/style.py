"""How each kind of node looks. Lengths are in points, and colours are hexadecimal RGB."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

from interp.render.equations.written import Role

LARGE_TYPE, SMALL_TYPE = 10, 8
LINE = 0.6
INK, PAPER, SHADE, PLATE_INK = "1A1A1A", "FFFFFF", "D4D4D4", "6B6B6B"
PLATE_RADIUS = 4

_TARGET_INK, _TARGET_TINT = "0060A0", "DFEEF9"
_FILE_INKS = ("D55E00", "009E73", "CC79A7", "E69F00")  # Okabe and Ito's colours
_FILE_DASHES = ((3.5, 1.8), (1.2, 1.4), (5, 1.5, 1, 1.5), (7, 2), (1, 1, 1, 3.5))


@dataclass(frozen=True)
class Look:
    name: str
    """What the legend calls it."""
    is_round: bool = True
    fill: str = PAPER
    ink: str | None = INK
    """Of the outline, if there is one."""
    weight: float = LINE
    dashes: tuple[float, ...] = ()
    text_ink: str = INK


LOOKS = {
    Role.LATENT: Look("latent"),
    Role.OBSERVED: Look("observed", fill=SHADE),
    Role.DETERMINISTIC: Look("deterministic", is_round=False),
    Role.DATA: Look("data", is_round=False, fill=SHADE),
    Role.FIXED: Look("fixed", is_round=False, ink=None),
    Role.UNDEFINED: Look("defined elsewhere", ink=PLATE_INK, dashes=(2, 2)),
}


def as_target(look: Look, greyscale: bool) -> Look:
    fill = _TARGET_TINT if look.fill == PAPER and not greyscale else look.fill
    ink = INK if greyscale else _TARGET_INK
    return dataclasses.replace(look, name=f"{look.name} target", fill=fill, ink=ink, weight=3 * LINE)


def as_included(look: Look, file: int, greyscale: bool) -> Look:
    """Each included file has its own dashes, so colour is never the only sign."""
    ink = PLATE_INK if greyscale else _FILE_INKS[file % len(_FILE_INKS)]
    look = dataclasses.replace(look, name=f"{look.name} included {file + 1}")
    if not look.ink:
        return dataclasses.replace(look, text_ink=ink)
    if look.weight == LINE:
        look = dataclasses.replace(look, ink=ink, weight=1.5 * LINE)
    return dataclasses.replace(look, dashes=_FILE_DASHES[file % len(_FILE_DASHES)])

"""Where the legend's shapes and words go."""

from __future__ import annotations

from collections.abc import Mapping

from interp.render.diagram.geometry import Box, Point
from interp.render.diagram.labels import LABEL_HEIGHT
from interp.render.diagram.style import Look
from interp.render.equations.formula import Formula
from interp.render.equations.symbols import label, letter

NARROWEST_LEGEND = 230


def place_legend(
    legend: Mapping[str, Look], widths: Mapping[Formula, float], drawn: Box, room: float
) -> tuple[list[tuple[Look, Box]], list[tuple[Formula, Box]]]:
    """Its shapes and its words, centred under the diagram in as few lines as fit."""
    side, indent, gap, pitch = 9, 13, 10, 14

    def width(line: list[str]) -> float:
        return sum(indent + widths[label(name)] + gap for name in line) - gap

    lines: list[list[str]] = [[]]
    for name in legend:
        if lines[-1] and width([*lines[-1], name]) > min(room, max(drawn.width, NARROWEST_LEGEND)):
            lines.append([])
        lines[-1].append(name)
    samples: list[tuple[Look, Box]] = []
    captions: list[tuple[Formula, Box]] = []
    for number, line in enumerate(lines, 1):
        start = Point(drawn.centre.real - width(line) / 2, drawn.bottom + pitch * number)
        for name in line:
            look, words = legend[name], widths[label(name)]
            sample = Box.at(start + side / 2, (side, side), side / 2 * look.is_round)
            if look.ink:
                samples.append((look, sample))
            else:
                captions.append((letter("c"), sample))
            captions.append((label(name), Box.at(start + indent + words / 2, (words, LABEL_HEIGHT))))
            start += indent + words + gap
    return samples, captions

"""A number beside each model's point, and the list of their names: names would hide the points."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from interp.render.figures.canvas import INCHES, Plot
from interp.render.figures.drawing import marks

_SIZE = 5.5
_HALF = np.array([4.2, 3.0])
"""Half the width and height of a number, in points."""
_TURNS = np.radians([45, 135, -45, -135, 0, 90, 180, -90, 20, 160, -20, -160, 70, 110, -70, -110])
_OFFSETS = np.concatenate([reach * np.c_[1.15 * np.cos(_TURNS), np.sin(_TURNS)] for reach in (6, 10, 14, 19, 25, 32)])
_MOST_NUMBERED, _LONGEST_LIST = 80, 14


def enlargement(figure: Plot, labels: Iterable[str], panels: int) -> float:
    """A single panel takes two columns if its list of names would be long. Returns how much higher it should be."""
    texts = _texts(_numbers(labels))
    if panels == 1 and len(texts) > _LONGEST_LIST * _columns(texts, INCHES["one-column"]):
        figure.widen(INCHES["two-column"])
    return 1.6 if panels == 1 and figure.widen(INCHES["one-column"]) > 5 else 1


def list_names(figure: Plot, labels: Iterable[str]) -> dict[str, int]:
    """Beneath the axes, in the order of the data. Returns each one's number; none if they are too many to read."""
    if not (numbers := _numbers(labels)):
        return {}
    texts = _texts(numbers)
    style = {"handlelength": 0, "handletextpad": 0, "labelspacing": 0.25, "columnspacing": 1, "fontsize": 6}
    blanks = [Line2D([], [], linestyle="")] * len(texts)
    legend = figure.legend(
        blanks, texts, loc="outside lower center", ncols=_columns(texts, figure.get_figwidth()), **style
    )
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi + 0.08)
    return numbers


def number_points(figure: Plot, placed: list[tuple[Axes, np.ndarray, Iterable[str]]], numbers: dict[str, int]) -> None:
    """Each number takes the nearest free place, with a line to its point if that is far. Call it last."""
    figure.draw_without_rendering()
    for ax, points, labels in placed if numbers else ():
        at = ax.transData.transform(points) * 72 / figure.dpi
        low, high = ax.bbox.get_points() * 72 / figure.dpi
        taken = np.zeros((0, 2))
        for point, own, label in zip(points, at, labels, strict=True):
            places = own + _OFFSETS
            clashes = _near(places, at, _HALF + 1.6) + 3 * _near(places, taken, 2 * _HALF)
            clashes += 9 * ((places - _HALF < low) | (places + _HALF > high)).any(axis=1)
            offset = _OFFSETS[best := np.argmin(clashes)]
            taken = np.vstack([taken, places[best]])
            line = {"arrowstyle": "-", "linewidth": 0.3, "color": marks.GREY, "shrinkA": 0, "shrinkB": 2}
            ax.annotate(
                str(numbers[label]),
                tuple(point),
                tuple(offset),
                textcoords="offset points",
                arrowprops=line if best >= len(_TURNS) else None,
                bbox={"pad": 0, "facecolor": "none", "linewidth": 0},
                fontsize=_SIZE,
                ha="center",
                va="center",
            ).set_in_layout(False)


def _numbers(labels: Iterable[str]) -> dict[str, int]:
    numbers = {label: place for place, label in enumerate(dict.fromkeys(labels), 1)}
    return numbers if len(numbers) <= _MOST_NUMBERED else {}


def _texts(numbers: dict[str, int]) -> list[str]:
    digits = len(str(len(numbers)))
    return [f"{number:\u2007>{digits}} {marks.row_label(label)}" for label, number in numbers.items()]


def _columns(texts: list[str], inches: float) -> int:
    """As many as fit, each as wide as its longest name."""
    lengths = np.array([len(text) for text in texts])
    widths = {n: sum(0.055 * x.max() + 0.09 for x in np.array_split(lengths, n)) for n in range(1, len(texts) + 1)}
    return max((n for n, width in widths.items() if width < inches), default=1)


def _near(places: np.ndarray, others: np.ndarray, reach: np.ndarray) -> np.ndarray:
    return (np.abs(places[:, None] - others[None]) < reach).all(axis=2).sum(axis=1)

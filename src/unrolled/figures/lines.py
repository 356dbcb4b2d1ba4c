"""The spread over seeds, labels on the lines themselves, and ticks for log axes."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from numpy.typing import ArrayLike, NDArray

from unrolled.figures.labels import plain
from unrolled.figures.text import number, power_of_ten

LINE_HEIGHT = 15  # points from one label to the next


def spread(ax: Axes, x: ArrayLike, runs: ArrayLike, **style: Any) -> Line2D:
    """Draw the mean of `runs` (seeds, len(x)) in a band from the lowest run to the highest."""
    x, runs = np.asarray(x), np.asarray(runs, dtype=float)
    if runs.ndim != 2 or runs.shape[1:] != x.shape:
        raise ValueError(f"runs must have shape (seeds, {x.size}), not {runs.shape}.")
    (line,) = ax.plot(x, runs.mean(axis=0), **style)
    ax.fill_between(x, runs.min(0), runs.max(0), color=line.get_color(), alpha=0.2, linewidth=0)
    return line


def label_lines(ax: Axes) -> None:
    """Write each line's label after its last visible point, moved up or down to be clear."""
    ax.autoscale_view()
    named = (line for line in ax.lines if not str(line.get_label()).startswith("_"))
    ends = {line: end for line in named if (end := _last_visible(ax, line))}
    labels = [
        ax.annotate(
            plain(str(line.get_label())),  # about as wide as the typeset label
            end,
            xycoords="axes fraction",
            xytext=(6, 0),
            textcoords="offset points",
            color=line.get_color(),
            verticalalignment="center",
        )
        for line, end in ends.items()
    ]
    if not labels:
        return
    for _ in range(2):  # making room for the labels moves the lines, and so the labels
        ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    for column in _columns(labels):
        column.sort(key=lambda label: label.xy[1])
        wanted = np.array([label.xy[1] for label in column]) * ax.bbox.height
        gap = LINE_HEIGHT * max(label.get_text().count("\n") + 1 for label in column)
        for label, shift in zip(column, _apart(wanted, gap, ax.bbox.height) - wanted, strict=True):
            label.set_position((6, shift))
    for label, line in zip(labels, ends, strict=True):
        label.set_text(str(line.get_label()))
    ax.figure.set_layout_engine("none")  # type: ignore[union-attr]


def _last_visible(ax: Axes, line: Line2D) -> tuple[float, float] | None:
    """In axes coordinates: (0, 0) is the lower left corner and (1, 1) the upper right."""
    points = (line.get_transform() - ax.transAxes).transform(line.get_xydata())
    if len(points) > 1:  # a line may leave the axes between two of its points
        between = np.linspace(points[:-1], points[1:], 20, axis=1).reshape(-1, 2)
        points = np.vstack([between, points[-1:]])
    inside = points[(np.abs(points - 0.5) <= 0.501).all(axis=1)]
    return (inside[-1, 0], inside[-1, 1]) if len(inside) else None


def _columns(labels: list[Annotation]) -> list[list[Annotation]]:
    """Group the labels that overlap from left to right: only those can collide."""
    columns: list[list[Annotation]] = []
    right = -np.inf
    for label in sorted(labels, key=lambda label: label.xy[0]):
        box = label.get_window_extent()
        if box.x0 > right:
            columns.append([])
        columns[-1].append(label)
        right = max(right, box.x1)
    return columns


def _apart(wanted: NDArray[np.float64], gap: float, top: float) -> NDArray[np.float64]:
    """Heights near the rising `wanted` ones that are `gap` apart and inside the axes."""
    steps = gap * np.arange(len(wanted))
    slack = wanted - steps  # the heights are far enough apart when this never falls
    pushed_up = np.maximum.accumulate(slack)
    pushed_down = np.minimum.accumulate(slack[::-1])[::-1]
    return np.clip((pushed_up + pushed_down) / 2, gap / 2, top - steps[-1]) + steps


def tidy_log_ticks(ax: Axes) -> None:
    """Write 0.01, 0.1, 1 on a short log axis and 10⁻⁸, 10⁻⁴, 1 on a long one."""
    for axis, limits in ((ax.xaxis, ax.get_xlim()), (ax.yaxis, ax.get_ylim())):
        if not isinstance(axis.get_major_formatter(), ticker.LogFormatter):
            continue  # a linear axis, or one whose ticks the author has written
        low, high = sorted(limits)
        chosen = isinstance(axis.get_major_locator(), ticker.FixedLocator)
        if axis.get_scale() == "log" and not chosen and high / low < 100:
            short = high / low < 8
            axis.set_major_locator(
                ticker.MaxNLocator(5) if short else ticker.LogLocator(subs=(1, 2, 5))
            )
        plain = low >= 2e-4 and high < 1e5
        axis.set_major_formatter(ticker.FuncFormatter(_decimal if plain else _power))
        axis.set_minor_locator(ticker.NullLocator())


def _decimal(value: float, _position: int) -> str:
    return number(value, ",g")


def _power(value: float, position: int) -> str:
    mantissa, exponent = f"{value:.2e}".split("e")
    if int(exponent) == 0:
        return _decimal(value, position)
    factor = {"1.00": "", "-1.00": "−"}.get(mantissa, number(float(mantissa)) + "×")
    return factor + power_of_ten(int(exponent))

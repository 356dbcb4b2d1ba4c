"""Matplotlib panels in the book's style."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from unrolled.figures.lines import label_lines, tidy_log_ticks
from unrolled.figures.output import Html, pictures
from unrolled.figures.palette import color
from unrolled.figures.svg import inline_svg

WIDTH = 360

_COLORS = {
    "ink": ["text.color", "axes.labelcolor", "patch.edgecolor"],
    "muted": ["xtick.labelcolor", "ytick.labelcolor"],
    "line": ["axes.edgecolor", "grid.color", "xtick.color", "ytick.color"],
}
_STYLE: list[Any] = [
    "default",
    Path(__file__).with_name("book.mplstyle"),
    {key: color(name) for name, keys in _COLORS.items() for key in keys},
    # Every hue means a role or a model, so a line that names none is drawn in ink.
    {"axes.prop_cycle": cycler(color=[color("ink")])},
]


class Plot:
    """One or more panels under a caption.

        with Plot(caption="The loss falls.", alt="A falling curve.") as plot:
            ax = plot.panel(xlabel="step", ylabel="loss (nats)")
            ax.plot(steps, losses, color=color("rnn"), label="RNN")
        plot

    When the block ends, each line's label is written at its end (unless the panel has a
    legend), and log axes get plain ticks. The style holds inside the block only.
    """

    def __init__(self, *, caption: str, alt: str) -> None:
        self._caption, self._alt = caption, alt
        self._axes: list[Axes] = []
        self._style: ExitStack | None = None
        self._output: Html | None = None

    def __enter__(self) -> Self:
        self._style = ExitStack()
        self._style.enter_context(matplotlib.style.context(_STYLE))
        return self

    def panel(self, *, height: int = 260, **settings: Any) -> Axes:
        """Add a panel. `settings` go to `Axes.set`: xlabel, ylabel, yscale, ylim, title…"""
        if self._style is None:
            raise ValueError("Add panels inside the block: `with Plot(…) as plot:`.")
        canvas = FigureCanvasSVG(Figure(figsize=(WIDTH / 72, height / 72)))
        ax = canvas.figure.add_subplot()
        ax.locator_params(nbins=6)
        ax.set(**settings)
        self._axes.append(ax)
        return ax

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        style, self._style = self._style, None
        with style or ExitStack():
            if error is None:
                self._output = pictures([_finish(a) for a in self._axes], self._caption, self._alt)

    def _repr_html_(self) -> str:
        if self._output is None:
            raise ValueError("Show the plot after its `with` block has ended.")
        return self._output._repr_html_()

    def __repr__(self) -> str:
        return f"Figure: {self._alt}"


def _finish(ax: Axes) -> str:
    assert isinstance(ax.figure, Figure)
    for each in ax.figure.axes:
        tidy_log_ticks(each)
    if ax.get_legend() is None:
        label_lines(ax)
    return inline_svg(ax.figure)

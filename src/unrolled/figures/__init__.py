"""The book's plots, diagrams and tables."""

from unrolled.figures.diagram import Diagram
from unrolled.figures.lines import spread
from unrolled.figures.output import Html, beside, figure
from unrolled.figures.palette import color
from unrolled.figures.plot import Plot
from unrolled.figures.text import number, passage, source, table

__all__ = [
    "Diagram",
    "Html",
    "Plot",
    "beside",
    "color",
    "figure",
    "number",
    "passage",
    "source",
    "spread",
    "table",
]

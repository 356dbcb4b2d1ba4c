"""How studies are declared, run, stored and replayed."""

from unrolled.experiments.claims import claim
from unrolled.experiments.results import Results, Run, load
from unrolled.experiments.study import Study, Trial, grid
from unrolled.experiments.timing import milliseconds

__all__ = ["Results", "Run", "Study", "Trial", "claim", "grid", "load", "milliseconds"]

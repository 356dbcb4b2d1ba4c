"""How studies are declared, run, stored and replayed."""

from unrolled.experiments.claims import claim
from unrolled.experiments.results import Results, Run, load
from unrolled.experiments.study import Study, Trial, grid

__all__ = ["Results", "Run", "Study", "Trial", "claim", "grid", "load"]

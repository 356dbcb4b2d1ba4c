"""Why does a two-layer `nn.LSTM` not learn to close a bracket, and which start cures it?

"vanishing" is PyTorch's own start, "bias 1" has that forget bias, and None is chrono.
"""

from unrolled.chapters.your_own_model.studies.planted_faults import RECIPE, run
from unrolled.experiments import Study, grid

STUDY = Study(
    run=run,
    settings=RECIPE,
    conditions=grid(model=["recall"], fault=["vanishing", "bias 1", None]),
    seeds=range(10),
    needs=["torch"],
)

"""Is saturation what a high forget bias costs the LSTM?

The LSTMs of `reach_trained` and `negative_bias`, by the same recipe and from the same weights, but
with a cell that cannot saturate. If saturation is the cost, then the loss at biases 0 and 3 falls
to that at −2, and the loss at −2, where few cells saturate anyway, changes least. If the gap
between the biases stays, saturation is not needed for it.

The bound also makes a unit that forgets little write little. The gates and the reach are recorded,
to show whether the long memory survived.
"""

from typing import Any

from unrolled.chapters.gradient_reach.recipe import RECIPE, measure, vocabulary
from unrolled.chapters.when_reach_matters.bounded import BoundedLSTM
from unrolled.experiments import Study, Trial, grid
from unrolled.models import LanguageModel


def run(trial: Trial) -> dict[str, Any]:
    sizes = trial["embedding"], trial["hidden"]["lstm"]
    middle = BoundedLSTM(*sizes, forget_bias=trial["forget_bias"], seed=trial.seed)
    return measure(LanguageModel(vocabulary(), middle, seed=trial.seed), trial)


STUDY = Study(
    run=run, settings=RECIPE, conditions=grid(forget_bias=[-2, 0, 3]), audited=[{"forget_bias": 3}]
)

"""One protocol for tuning the RNN, the LSTM and the GRU, the same for each.

Every cell has two settings. One is the learning rate, in steps of a factor of 2. The other is its
start: the LSTM's forget bias or the GRU's update bias, in steps of 2 from 0, or, since the RNN has
no gate, a factor on its first W_h, in steps of a factor of 2 from 1.

1. Each cell gets `trials` short runs of `trial_steps` steps, with the whole schedule compressed.
   The first five are the middle point and its four neighbours.
2. If the best so far is at the edge of the range tried for a setting, the next trial goes one step
   past that edge. Otherwise it is the untried point nearest to the best.
3. If the best is still at an edge when the trials are spent, the widening goes on, to at most
   `most_trials`. The figure `at_edge` says whether even that was too few.
4. The best point is trained at full length, and again at half its rate, because short runs favour
   high rates. While the lowest rate is the best, it is halved again, to at most `most_finals` runs.

Every choice is made by the validation loss, and a run that diverges scores infinity. Each seed
makes its own search, so the spread over seeds includes the luck of tuning. A costly study searches
at seed 0 alone, and gives what that found, for the other seeds, as its setting `chosen`. At one
seed, every run sees the same batches. No choice looks at the test text.
"""

import itertools
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from unrolled.data import Vocabulary, random_windows, speeches
from unrolled.experiments import Trial
from unrolled.models import LanguageModel, Middle
from unrolled.nn import CELLS, Ids
from unrolled.training import Adam, Diverged, train, warmup_cosine

Point: TypeAlias = tuple[int, int]  # steps from the middle, in the rate and in the start
Figures: TypeAlias = dict[str, Any]
Build: TypeAlias = Callable[[Trial, np.random.Generator, float | None], Middle]

BUDGET = {"trials": 10, "most_trials": 14, "most_finals": 4}
SCALED = ("rnn", "transformer")  # they have no gate, so their start is a factor
MOVES = [(1, 0), (-1, 0), (0, 1), (0, -1)]


def cell(trial: Trial, rng: np.random.Generator, start: float | None) -> Middle:
    """The start scales an RNN's W_h, or is the bias of an LSTM's forget or a GRU's update gate."""
    H = trial["hidden"][trial["cell"]]
    layer = CELLS[trial["cell"]](trial["embedding"], H, seed=rng)
    if start is not None and layer.blocks == 1:
        layer.W_h.value *= start
    elif start is not None:
        layer.b_h.value[H : 2 * H] = start  # the second block of either
    return layer


def past_the_edge(scores: dict[Point, float]) -> list[Point]:
    """The best point's neighbours that lie outside the ranges tried."""
    i, j = min(scores, key=scores.__getitem__)
    rates, starts = zip(*scores, strict=True)
    return [(i + a, j + b) for a, b in MOVES if i + a not in rates or j + b not in starts]


def search(score: Callable[[Point], float], trials: int, most: int) -> dict[Point, float]:
    """Rules 1 to 3: the score of each point tried, in order."""
    scores = {point: score(point) for point in [(0, 0), *MOVES]}
    span = range(-most, most)
    while len(scores) < (most if past_the_edge(scores) else trials):
        best = min(scores, key=scores.__getitem__)
        untried = [p for p in itertools.product(span, span) if p not in scores]
        point = min(past_the_edge(scores) or untried, key=lambda p: math.dist(p, best))
        scores[point] = score(point)
    return scores


def fit(
    trial: Trial,
    vocabulary: Vocabulary,
    ids: Ids,
    rate: float,
    start: float | None,
    steps: int,
    build: Build = cell,
) -> tuple[LanguageModel, Figures]:
    """Train one model. A start of None leaves the library's own."""
    weights_rng, batches_rng = np.random.default_rng(trial.seed).spawn(2)
    model = LanguageModel(vocabulary, build(trial, weights_rng, start), seed=weights_rng)
    batches = random_windows(ids, trial["batch"], trial["length"], batches_rng)
    optimiser, loss = Adam(model.parameters(), rate), trial.recorded(model.loss)
    figures: Figures = {"learning_rate": rate, "start": start, "validation": math.inf}
    began = time.process_time()
    try:
        history = train(model, batches, loss, optimiser, steps, clip=1, schedule=warmup_cosine)
    except Diverged:
        return model, figures
    return model, figures | {
        "step_seconds": (time.process_time() - began) / steps,
        "curve": np.reshape(history.loss, (-1, trial["averaged"])).mean(axis=1),
        "validation": model.evaluate(speeches().validation),
    }


def tune(
    trial: Trial, vocabulary: Vocabulary, ids: Ids, build: Build = cell
) -> tuple[LanguageModel, Figures]:
    """The model that the protocol chooses, with its figures and the record of the search."""
    trained = partial(fit, trial, vocabulary, ids, build=build)
    chosen = (
        trial.settings["chosen"][trial["cell"]]
        if trial.seed and "chosen" in trial.settings
        else None
    )
    if trial.stored:  # an audit trains again at the stored choice, and does not search
        chosen = trial.stored["learning_rate"], trial.stored["start"]
    if chosen:
        model, figures = trained(chosen[0], chosen[1], trial["steps"])
        size, test = model.count_parameters(), model.evaluate(speeches().test)
        return model, figures | {"parameters": size, "test": test}

    def setting(point: Point) -> tuple[float, float]:
        i, j = point
        return trial["middle_rate"] * 2.0**i, 2.0**j if trial["cell"] in SCALED else 2.0 * j

    def score(point: Point) -> float:
        return trained(*setting(point), trial["trial_steps"])[1]["validation"]

    scores = search(score, trial["trials"], trial["most_trials"])
    rate, start = setting(min(scores, key=scores.__getitem__))
    finals: list[tuple[LanguageModel, Figures]] = []
    for halvings in range(trial["most_finals"]):
        finals.append(trained(rate / 2**halvings, start, trial["steps"]))
        if halvings and finals[-1][1]["validation"] > finals[-2][1]["validation"]:
            break
    model, figures = min(finals, key=lambda final: final[1]["validation"])
    return model, figures | {
        "parameters": model.count_parameters(),
        "test": model.evaluate(speeches().test),
        # Each row of these two is a learning rate, a start and the validation loss.
        "trials": [[*setting(point), loss] for point, loss in scores.items()],
        "finals": [[each["learning_rate"], start, each["validation"]] for _, each in finals],
        "at_edge": bool(past_the_edge(scores)) or model is finals[-1][0],
    }

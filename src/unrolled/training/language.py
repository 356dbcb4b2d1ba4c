"""From a text to a trained character model in one call."""

import math
from collections.abc import Callable
from typing import Any

from unrolled import _require as require
from unrolled.data import Vocabulary, consecutive_windows, random_windows
from unrolled.models import LanguageModel
from unrolled.models.language_model import encode_for_scoring
from unrolled.nn import CELLS, Ids, MinGRU, Seed, cross_entropy
from unrolled.training.loop import History, train
from unrolled.training.optimisers import Adam
from unrolled.training.schedules import warmup_cosine

TRAINABLE = CELLS | {"mingru": MinGRU}


def train_language_model(
    text: str,
    cell: str = "lstm",
    hidden: int = 128,
    steps: int = 500,
    seed: Seed = 0,
    *,
    embedding: int = 32,
    forget_bias: float | None = None,
    window: int = 64,
    batch: int = 32,
    learning_rate: float = 0.02,
    clip: float | None = 1.0,
    carry_state: bool = False,
    validation: str | None = None,
    every: int = 100,
    callback: Callable[[History], object] | None = None,
) -> LanguageModel:
    """Train an "rnn", "lstm", "gru" or "mingru" to predict the next character of `text`.

    Each step is one Adam update on `batch` windows of `window` characters, taken from random
    places or, with `carry_state`, in order by truncated BPTT. `learning_rate` is the peak of
    `warmup_cosine`. After each `every` steps the `validation` text is scored and `callback` is
    called, as in `train`. The record is in `model.history`. Ctrl-C returns the model so far.
    `forget_bias` is the bias with which an LSTM's forget gates start.
    """
    require.text(text=text, validation="" if validation is None else validation)
    require.counts(embedding=embedding)
    require.positive(learning_rate=learning_rate)
    require.flags(carry_state=carry_state)
    if not isinstance(cell, str) or cell not in TRAINABLE:
        raise ValueError(f"cell must be one of {', '.join(map(repr, TRAINABLE))}, not {cell!r}.")
    options: dict[str, Any] = {}
    if forget_bias is not None:
        if cell != "lstm":
            raise ValueError(
                f"cell={cell!r} has no forget gate; leave forget_bias as None, or use 'lstm'."
            )
        require.finite(forget_bias=forget_bias)
        options["forget_bias"] = forget_bias
    # Batches have their own generator, so that one seed shows every cell the same windows.
    weights_rng, batches_rng = require.generator(seed).spawn(2)
    vocabulary = Vocabulary.of_characters(text or " ", validation or "")
    ids = vocabulary.encode(text)
    if validation is not None:
        encode_for_scoring(vocabulary, validation)  # refuse it now, not after a hundred steps
    middle = TRAINABLE[cell](embedding, hidden, seed=weights_rng, **options)
    model = LanguageModel(vocabulary, middle, seed=weights_rng)

    batches: Any
    loss: Any
    if carry_state:
        batches, loss = consecutive_windows(ids, batch, window), carrying_state(model)
    else:
        batches, loss = random_windows(ids, batch, window, batches_rng), model.loss
    model.history = train(
        model,
        batches,
        loss,
        Adam(model.parameters(), learning_rate),
        steps,
        clip=clip,
        schedule=warmup_cosine,
        every=every,
        validate=None if validation is None else lambda: model.evaluate(validation),
        callback=callback,
        max_loss=10 * math.log(len(vocabulary) + 1),  # ten times the loss of a blind guess
        interruptible=True,
    )
    return model


def carrying_state(
    model: LanguageModel,
) -> Callable[[tuple[Ids, Ids, bool]], tuple[float, Callable[[], object]]]:
    """Truncated BPTT: a loss for `consecutive_windows` that starts from the last batch's state."""
    state = None

    def loss(batch: tuple[Ids, Ids, bool]) -> tuple[float, Callable[[], object]]:
        nonlocal state
        inputs, targets, fresh = batch
        (z, state), backward = model(inputs, None if fresh else state)  # the state goes on
        value, loss_backward = cross_entropy(z, targets)
        return value, lambda: backward(loss_backward())  # the gradient ends with this window

    return loss

"""The chapter's exercises."""

import numpy as np

from unrolled.chapters.recurrent_network import equations as eq
from unrolled.data import Vocabulary
from unrolled.exercises import ByHand, Code, Derive, Function, value_of
from unrolled.exercises.expect import expect
from unrolled.models import LanguageModel
from unrolled.nn import RNN, Array, Ids

negative_weight = ByHand(
    "ex-negative-weight",
    asks={
        "$h_1$": value_of(eq.three_inputs, "h_1"),
        "$h_2$": value_of(eq.three_inputs, "h_2"),
        "$h_3$": value_of(eq.three_inputs, "h_3"),
        "The change in $h_3$": value_of(eq.three_inputs, r"\frac{\partial h_3}{\partial x_1}"),
    },
    hint="Each step needs the state before it. For the change, list the weights that $x_1$ "
    "meets on its way to $h_3$.",
)

every_share = Derive(
    "ex-every-share",
    solution=eq.any_length,
    asks={"h_t": ("w_x", "w_h", "x_t")},
    hint="Write out $h_1$, $h_2$ and $h_3$ with no $h$ on the right. How many factors of $w_h$ "
    "does each input collect?",
)


def last_logits(model: LanguageModel, ids: Ids) -> Array:
    """Return the logits after the last of these ids, (V,)."""
    weights = model.named_parameters().values()
    E, W_x, W_h, b_h, W_y, b_y = (p.value for p in weights)
    h = np.zeros(len(W_h))
    for i in ids:
        h = np.tanh(W_x @ E[i] + W_h @ h + b_h)
    return W_y @ h + b_y


def _test(last_logits: Function) -> None:
    text, rng = "the United State", np.random.default_rng(0)
    model = LanguageModel(Vocabulary.of_characters(text), RNN(5, 8, seed=0), seed=0)
    for parameter in model.parameters():  # so that no bias is zero
        parameter.value += rng.normal(scale=0.2, size=parameter.value.shape)
    ids = model.vocabulary.encode(text)
    right, _ = model.predict(ids)
    expect("The logits after the last token", last_logits(model, ids), right, within=1e-4)


one_token_at_a_time = Code(
    "ex-one-token-at-a-time",
    worked=last_logits,
    test=_test,
    hint="Print the name and the shape of each weight first. Each turn of the loop looks up one "
    "embedding and makes one new state.",
)

"""What do CBOW's vectors learn from the speeches, by the full softmax and by negative sampling?

At one seed both losses start from the same weights and see the same batches. The settings are
common ones, tuned for neither. The probe words and the analogies were fixed before any training.
"""

import itertools
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import save_file

from unrolled.data import Vocabulary, speeches, split_words
from unrolled.experiments import Study, Trial, grid
from unrolled.models.cbow import CBOW, context_batches, split_centre, with_noise
from unrolled.nn import Array, Ids, cross_entropy
from unrolled.training import Adam, train, warmup_cosine

PROBES = ["three", "should", "billion", "iraq", "children", "war", "good", "increase", "freedom"]
FAMILIES = {
    "plural": "year:years nation:nations child:children job:jobs family:families "
    "program:programs country:countries school:schools",
    "past tense": "make:made take:took give:gave say:said begin:began come:came pass:passed",
    "comparative": "good:better strong:stronger high:higher great:greater low:lower large:larger",
    "opposite": "war:peace more:less new:old increase:reduce public:private high:low",
    "nationality": "america:american iraq:iraqi europe:european russia:russian china:chinese",
    "gender": "he:she his:her man:woman men:women father:mother son:daughter",
}
SIDES = (1, 2, 4, 8)  # the values of m at which the gradient is measured


def cosines(W: Array, vector: Array) -> Array:
    """The cosine between each row of W and a vector."""
    return W @ vector / (np.linalg.norm(W, axis=1) * np.linalg.norm(vector))


def nearest(W: Array, vector: Array, without: list[int], n: int = 1) -> list[int]:
    """The ids of the n rows with the highest cosine, leaving out `without` and `<unk>`."""
    score = cosines(W, vector)
    score[[0, *without]] = -np.inf
    return np.argsort(-score, kind="stable")[:n].tolist()


def analogies(W: Array, vocabulary: Vocabulary, family: str) -> dict[str, int]:
    """Ask "a is to b as c is to what?" of every two pairs whose words are all known."""
    pairs = [pair.split(":") for pair in family.split()]
    known = [
        vocabulary.encode(pair).tolist() for pair in pairs if all(w in vocabulary for w in pair)
    ]
    unit = W / np.linalg.norm(W, axis=1, keepdims=True)
    counts = {"asked": 0, "right": 0, "right_without_offset": 0, "gives_back_a_word": 0}
    for (a, b), (c, answer) in itertools.permutations(known, 2):
        point = unit[b] - unit[a] + unit[c]
        counts["asked"] += 1
        counts["right"] += nearest(W, point, [a, b, c]) == [answer]
        counts["right_without_offset"] += nearest(W, unit[c], [a, b, c]) == [answer]
        counts["gives_back_a_word"] += nearest(W, point, [])[0] in (a, b, c)
    return counts


def gradient_sizes(model: CBOW, ids: Ids, m: int) -> dict[str, float]:
    """Mean norms, by the full softmax, as a window slides along a text with the weights fixed."""
    context, target = split_centre(sliding_window_view(ids, 2 * m + 1))
    W_out = model.W_out.value
    _, backward = cross_entropy(model.average(context)[0] @ W_out, target, reduction="sum")
    g = backward() @ W_out.T  # ∂L/∂h̄ of each window
    around = sliding_window_view(g, 2 * m + 1, axis=0)  # the windows that hold one token
    parts = {"bag": g, "share": g / (2 * m), "token": np.delete(around, m, axis=2).mean(axis=2)}
    return {name: float(np.linalg.norm(part, axis=1).mean()) for name, part in parts.items()}


def run(trial: Trial) -> dict[str, Any]:
    words = split_words(speeches().train)
    vocabulary = Vocabulary.of_words(words, trial["V"])
    ids = vocabulary.encode(words)
    weights_rng, batches_rng, noise_rng = np.random.default_rng(trial.seed).spawn(3)
    model, sampled = CBOW(trial["V"], trial["d"], seed=weights_rng), trial["loss"] == "sampled"
    batches = context_batches(ids, trial["batch"], trial["m"], batches_rng)
    noise = np.bincount(ids) ** trial["noise_power"]
    train(
        model,
        with_noise(batches, noise, trial["K"], noise_rng) if sampled else batches,
        trial.recorded(model.sampled_loss if sampled else model.loss),
        Adam(model.parameters(), trial["learning_rate"]),
        trial["steps"],
        schedule=warmup_cosine,
    )
    stored = model.W.value.astype(np.float16)
    if trial.seed == 0:
        save_file({"W": stored}, trial.weights_path)
    W = stored.astype(float)
    probes = {word: vocabulary.id(word) for word in PROBES}
    figures: dict[str, Any] = {
        "neighbours": {w: vocabulary.decode(nearest(W, W[i], [i], 5)) for w, i in probes.items()},
        "analogies": {name: analogies(W, vocabulary, pairs) for name, pairs in FAMILIES.items()},
    }
    if trial.seed == 0:
        figures["words"] = " ".join(vocabulary.tokens)
        figures["counts"] = np.bincount(ids)
    if not sampled:
        held_out = vocabulary.encode(split_words(speeches().validation))
        context, target = split_centre(sliding_window_view(held_out, 2 * trial["m"] + 1))
        parts = np.array_split(np.arange(len(target)), 32)
        total = sum(model.loss((context[at], target[at]))[0] * len(at) for at in parts)
        figures["validation"] = total / len(target)
        figures["by_frequency"] = -np.log(np.bincount(ids)[target] / len(ids)).mean()
        figures["gradients"] = [gradient_sizes(model, held_out[:2000], m) for m in SIDES]
    return figures


STUDY = Study(
    run=run,
    settings={
        "V": 2500,
        "d": 48,
        "m": 2,
        "K": 5,
        "noise_power": 0.75,
        "batch": 256,
        "steps": 3000,
        "learning_rate": 0.01,
    },
    conditions=grid(loss=["softmax", "sampled"]),
    seeds=(0, 1, 2),
)

"""A language model's blueprint: the few settings from which it can be built again.

The kinds, settings and tensor names here are those of saved files (docs/reader/library.md), and
files outlive releases. If a layer is rearranged, translate to and from these names.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

from unrolled.data import Vocabulary
from unrolled.nn import GRU, LSTM, RNN, CausalCNN, FeedForwardWindow, Layer, Parameter, Transformer
from unrolled.nn.mingru import MinGRU
from unrolled.nn.stateless import Stateless

Blueprint: TypeAlias = dict[str, Any]
Shapes: TypeAlias = Iterator[tuple[str, tuple[int, ...]]]

# Each kind of middle layer: its class, and the arguments that make it.
KINDS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "rnn": (RNN, ("inputs", "hidden")),
    "lstm": (LSTM, ("inputs", "hidden")),
    "gru": (GRU, ("inputs", "hidden", "reset_after")),
    "stateless": (Stateless, ("inputs", "hidden")),
    "window": (FeedForwardWindow, ("inputs", "hidden", "width")),
    "cnn": (CausalCNN, ("inputs", "hidden", "layers", "kernel")),
    "transformer": (Transformer, ("size", "layers", "heads", "window")),
    "mingru": (MinGRU, ("inputs", "hidden")),
}


def format_of(kind: str) -> int:
    """The first format that had this kind. A file is written in it, so older releases open more."""
    return 2 if kind == "mingru" else 1


def describe(vocabulary: Vocabulary, middle: Any) -> Blueprint:
    """The blueprint of a model with these parts, ready for JSON."""
    kind = next((name for name, (cls, _) in KINDS.items() if type(middle) is cls), None)
    if kind is None:
        raise ValueError(
            f"its middle layer, {type(middle).__name__}, is not a kind that a file can hold"
        )
    known = dict(vars(middle))
    if kind == "cnn":
        known |= {"layers": len(middle.steps) - 1, "kernel": middle.steps[0].kernel}
    elif kind == "transformer":
        heads, window = middle.steps[0].steps[1].b.value.shape
        known |= {"layers": len(middle.steps) // 2, "heads": heads, "window": window}
        known["size"] = middle.hidden
    return {
        "kind": kind,
        "settings": {name: _type(name)(known[name]) for name in KINDS[kind][1]},
        "dtype": middle.dtype.name,
        "words": bool(vocabulary.words),
        "tokens": list(vocabulary.tokens),
    }


def check(plan: Any) -> None:
    """Require a blueprint to have the right entries, each of the right type."""
    entries = {"kind": str, "settings": dict, "dtype": str, "words": bool, "tokens": list}
    if not isinstance(plan, dict) or {k: type(v) for k, v in plan.items()} != entries:
        raise ValueError(f"its description does not consist of {', '.join(entries)}")
    if plan["kind"] not in KINDS:
        raise ValueError(f"its kind is not one of {', '.join(KINDS)}")
    if plan["dtype"] not in ("float32", "float64"):
        raise ValueError("its dtype is neither float32 nor float64")
    if not all(isinstance(token, str) for token in plan["tokens"]):
        raise ValueError("its tokens are not all strings")
    settings, names = plan["settings"], KINDS[plan["kind"]][1]
    if {k: type(v) for k, v in settings.items()} != {name: _type(name) for name in names}:
        raise ValueError(f"its settings do not consist of {', '.join(names)}")
    if any(type(value) is int and value < 1 for value in settings.values()):
        raise ValueError("one of its sizes is below 1")


def shapes(plan: Blueprint) -> Shapes:
    """The name and shape of each tensor, one at a time and without making any."""
    kind, s, V = plan["kind"], plan["settings"], len(plan["tokens"])
    d, H = (s["size"], s["size"]) if kind == "transformer" else (s["inputs"], s["hidden"])
    yield "embedding.E", (V, d)
    yield from _linear("output", H, V)
    if kind == "window":
        yield from [("middle.W_v", (s["width"] * d, H)), ("middle.b_h", (H,))]
    elif kind == "cnn":
        yield from _linear("middle.steps.0.linear", s["kernel"] * d, H)
        for i in range(2, s["layers"] + 1):
            yield from _linear(f"middle.steps.{i}.steps.0.linear", s["kernel"] * H, H)
    elif kind == "transformer":
        for i in range(s["layers"]):
            attention, network = f"middle.steps.{2 * i}.steps", f"middle.steps.{2 * i + 1}.steps"
            yield from _norm(f"{attention}.0", H)
            yield from _linear(f"{attention}.1.qkv", H, 3 * H)
            yield f"{attention}.1.b", (s["heads"], s["window"])
            yield from _linear(f"{attention}.2", H, H)
            yield from _norm(f"{network}.0", H)
            yield from _linear(f"{network}.1", H, 4 * H)
            yield from _linear(f"{network}.3", 4 * H, H)
        yield from _norm(f"middle.steps.{2 * s['layers']}", H)
    else:
        rows = {"lstm": 4, "gru": 3, "mingru": 2}.get(kind, 1) * H
        yield from [("middle.W_x", (rows, d)), ("middle.b_h", (rows,))]
        if kind not in ("stateless", "mingru"):
            yield "middle.W_h", (rows, H)
        if s.get("reset_after"):
            yield "middle.b_g", (H,)


def parts(plan: Blueprint) -> tuple[Vocabulary, Any]:
    """The vocabulary and an untrained middle layer, from which a model is made."""
    vocabulary = Vocabulary(plan["tokens"], words=plan["words"])
    middle = KINDS[plan["kind"]][0](**plan["settings"], seed=0, dtype=plan["dtype"])
    return vocabulary, middle


def alike(built: Any, given: Any) -> bool:
    """Whether `given` has every part of `built`, differing in nothing but its weights' values."""
    if isinstance(built, Layer | Vocabulary):
        return type(given) is type(built) and all(
            alike(part, getattr(given, name, None)) for name, part in vars(built).items()
        )
    if isinstance(built, Parameter):
        return (built.value.shape, built.value.dtype) == (given.value.shape, given.value.dtype)
    if isinstance(built, list | tuple):
        return len(built) == len(given) and all(map(alike, built, given))
    return bool(built == given)


def _type(setting: str) -> type:
    return bool if setting == "reset_after" else int


def _linear(name: str, inputs: int, outputs: int) -> Shapes:
    yield from [(f"{name}.W_y", (outputs, inputs)), (f"{name}.b_y", (outputs,))]


def _norm(name: str, size: int) -> Shapes:
    yield from [(f"{name}.scale", (size,)), (f"{name}.shift", (size,))]

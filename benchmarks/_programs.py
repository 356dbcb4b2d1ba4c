"""Random networks in NumPy or PyTorch, each with a backward pass that may have been damaged.

No answer has a label. What it is worth is found by running it against autograd, at six settings
of the sizes. Names and sizes get random letters, so a layer may be named after a size, and two
sizes may be the same.
"""

import random
import re
import string
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch

import unrolled as ur


class Layer(NamedTuple):
    """From «x» to «y», whose last axes have the lengths n and m. A | parts equal ways to write."""

    forward: str
    backward: str
    shapes: dict[str, str] = {}  # noqa: RUF012
    keeps_width: bool = True
    axes: tuple[int, ...] = (2, 3)


LAYERS = [
    Layer(
        "«y» = «x» @ «W» + «b» | «y» = np.einsum('...i,ij->...j', «x», «W») + «b»",
        """d«W» = «x».reshape(-1, «x».shape[-1]).T @ d«y».reshape(-1, «W».shape[1]) | \
d«W» = np.einsum('LEADi,LEADj->ij', «x», d«y»)
d«b» = d«y».sum(axis=AXES) | d«b» = np.sum(d«y».reshape(-1, «b».shape[0]), axis=0)
d«x» = d«y» @ «W».T | d«x» = np.matmul(d«y», «W».T)""",
        {"W": "n m", "b": "m"},
        keeps_width=False,
    ),
    Layer("«y» = np.tanh(«x»)", "d«x» = d«y» * (1 - «y»**2) | d«x» = d«y» - d«y» * «y» * «y»"),
    Layer("«y» = 1 / (1 + np.exp(-«x»))", "d«x» = d«y» * «y» * (1 - «y»)"),
    Layer(
        "«y» = RELU(«x») | «y» = «x» * («x» > 0)",
        "d«x» = d«y» * («x» > 0) | d«x» = np.where(«y» > 0, d«y», 0.0) | "
        "d«x» = d«y».copy(); d«x»[«x» <= 0] = 0",
    ),
    Layer(
        "«u» = np.exp(«x»)\n«y» = «u» / «u».sum(axis=ANY, keepdims=True)",
        "d«x» = «y» * (d«y» - (d«y» * «y»).sum(axis=ANY, keepdims=True))",
    ),
    Layer(
        """«u» = np.sqrt(np.var(«x», axis=ANY, keepdims=TrueBIASED) + 0.1)
«y» = («x» - np.mean(«x», axis=ANY, keepdims=True)) / «u»""",
        """«v» = d«y» - d«y».mean(axis=ANY, keepdims=True)
«v» -= «y» * np.mean(d«y» * «y», axis=ANY, keepdims=True)
d«x» = «v» / «u»""",
    ),
    Layer(
        """«u» = «x» @ «W»
«y» = «u»[..., :«W».shape[1] // 2] * np.tanh(«u»[..., «W».shape[1] // 2:])""",
        """«v» = np.tanh(«u»[..., «y».shape[-1]:])
d«u» = np.concatenate([d«y» * «v», d«y» * «u»[..., :«y».shape[-1]] * (1 - «v»**2)], axis=-1)
d«W» = np.einsum('LEADi,LEADj->ij', «x», d«u»)
d«x» = d«u» @ «W».T""",
        {"W": "n 2m"},
        keeps_width=False,
    ),
    Layer(
        "«u» = np.tanh(«x» * «b»)\n«y» = «x» + «u»",
        """d«b» = np.sum(d«y» * (1 - «u»**2) * «x», axis=AXES)
d«x» = d«y».copy()
d«x» += d«y» * (1 - «u»**2) * «b»""",
        {"b": "n"},
    ),
    Layer(
        "«u» = np.tanh(«x» @ «x».swapaxes(1, 2))\n«y» = «u» @ «x»",
        """«v» = (d«y» @ «x».swapaxes(1, 2)) * (1 - «u»**2) | \
«v» = np.einsum('btn,bsn->bts', d«y», «x») * (1 - «u» * «u»)
d«x» = «u».swapaxes(1, 2) @ d«y» + («v» + «v».swapaxes(1, 2)) @ «x»""",
        axes=(3,),
    ),
]
LOSSES = [
    Layer("L = 0.5 * np.sum((«x» - «y»)**2)", "d«x» = «x» - «y»"),
    Layer(
        "L = np.sum(«x» * «y») / «x».shape[0]", "d«x» = «y» / «x».shape[0] | d«x» = «y» / len(«y»)"
    ),
    Layer("L = np.mean(np.abs(«x» - «y»))", "d«x» = np.sign(«x» - «y») / np.ones_like(«x»).sum()"),
]
LOOKUP = Layer("«y» = «W»[«x»]", "d«W» = np.zeros_like(«W»)\nADD")
DAMAGES = [
    (r"\.T\b", ""),
    (r" @ ", " * "),
    (r" \* ", " @ "),
    (r" [*/] ", " + "),
    (r" - ", " + "),
    (r" \+ ", " - "),
    (r"[-+]= ", "= "),
    (r"(?<=\w) = ", " = -"),
    (r"(?<==)(-?\d|\(0, 1\))", "1"),
    (r"(?<==)(-?\d|\(0, 1\))", "0"),
    (r", keepdims?=True", ""),
    (r"\bsum\b", "mean"),
    (r"\bmean\b", "sum"),
    (r"\.(copy|clone)\(\)", ""),
    (r"\*\*2", ""),
    (r"\.swapaxes\(1, 2\)", ""),
    (r"> 0|<= 0", "> 0.5"),
    (r"->ij", "->ji"),
    (r"\[-1\]|\[0\]", "[1]"),
    (r"np\.add\.at\((\w+), (\w+), (\w+)\)", r"\1[\2] += \3"),
]
STRAYS = [
    *"0123456789abxT_.,:;+-*/@()[]'=<>!~&|%^ ",
    ", 1",
    ", 0",
    ", axis=0",
    ", out=None",
    ".T",
    "[0]",
]


class Program(NamedTuple):
    forward: str
    shapes: dict[str, list[str]]
    backward: str
    twin: str  # the forward pass in PyTorch, for autograd
    wanted: list[str]  # the inputs whose gradients the backward pass gives
    ids: tuple[str, str] | None  # an input that holds ids, and how many there are

    def verdict(self) -> str:
        """A tick that names a line as unchecked is one for the other lines alone."""
        verdict = self.check()
        if "a fault of its own" in verdict.message:
            return "crash"
        return "unfinished" if "was not checked" in verdict.message else verdict.verdict

    def check(self) -> Any:
        lines = {name: f"({', '.join(axes)},)" for name, axes in self.shapes.items()}
        lines |= {self.ids[0]: f"integers {lines[self.ids[0]]}"} if self.ids else {}
        shapes = "\n".join(f"{name}: {shape}" for name, shape in lines.items())
        return ur.check(self.forward, shapes, self.backward)


def _in_torch(text: str) -> str:
    words = {"np.": "torch.", "axis=": "dim=", "keepdims": "keepdim", ".copy()": ".clone()"}
    words |= {"RELU(": "torch.relu(", "BIASED": ", unbiased=False", "concatenate": "cat"}
    for old, new in words.items():
        text = text.replace(old, new)
    return text.replace("ADD", "d«W».index_add_(0, «x».flatten(), d«y».reshape(-1, «W».shape[1]))")


def _in_numpy(text: str) -> str:
    text = text.replace("RELU(", "np.maximum(0, ").replace("BIASED", "")
    return text.replace("ADD", "np.add.at(d«W», «x», d«y»)")


def program(seed: int) -> Program:
    dice = random.Random(seed)
    letters = dice.sample([it for it in string.ascii_letters if it not in "dLF"], 40)
    names = iter(letter + dice.choice(["", "", "1", "_in"]) for letter in letters)
    sizes = letters[:6] if dice.random() < 0.7 else letters[:2]
    spell = dice.choice([_in_numpy, _in_torch])
    lead, n, x = dice.choices(sizes, k=dice.choice([1, 2])), dice.choice(sizes), next(names)
    shapes, wanted, ids = {x: [*lead, n]}, [x], None
    forward, twin, backward = list[str](), list[str](), list[str]()

    def add(layer: Layer, own: dict[str, str]) -> None:
        words = {"LEAD": "bt"[: len(lead)], "AXES": "(0, 1)" if lead[1:] else "0"}
        words["ANY"] = dice.choice(["-1", "-1", "0", "1"])

        def chosen(text: str) -> str:
            return "\n".join(dice.choice(line.split(" | ")) for line in text.splitlines())

        def filled(text: str) -> str:
            text = re.sub("|".join(words), lambda it: words[it[0]], text)
            return re.sub("«(.)»", lambda it: own[it[1]], text)

        text = chosen(layer.forward)
        forward.append(filled(spell(text)))
        twin.append(filled(_in_torch(text)))
        backward.insert(0, filled(spell(chosen(layer.backward))))

    if dice.random() < 0.25:
        own = {"x": x, "W": next(names), "y": next(names)}
        ids, wanted = (x, dice.choice(sizes)), [own["W"]]
        shapes, x = {x: lead, own["W"]: [ids[1], n]}, own["y"]
        add(LOOKUP, own)
    for layer in dice.choices(
        [it for it in LAYERS if len(lead) + 1 in it.axes], k=dice.randint(1, 3)
    ):
        own = {"x": x} | {role: next(names) for role in "yuvWb"}
        m = n if layer.keeps_width else dice.choice(sizes)
        for role, shape in layer.shapes.items():
            shapes[own[role]] = [{"n": n, "m": m, "2m": f"2*{m}"}[it] for it in shape.split()]
            wanted.append(own[role])
        add(layer, own)
        x, n = own["y"], m
    target = next(names)
    shapes[target] = [*lead, n]
    add(dice.choice(LOSSES), {"x": x, "y": target})
    return Program("\n".join(forward), shapes, "\n".join(backward), "\n".join(twin), wanted, ids)


def damaged(right: Program, seed: int) -> Program:
    """With one slip of a usual kind. A slip may change nothing."""
    dice = random.Random(seed)
    places = [(it, new) for old, new in DAMAGES for it in re.finditer(old, right.backward)]
    found, new = dice.choice(places)
    text = right.backward[: found.start()] + found.expand(new) + right.backward[found.end() :]
    return right._replace(backward=text)


def with_a_stray(right: Program, seed: int) -> Program:
    dice = random.Random(seed)
    at = dice.randrange(len(right.backward) + 1)
    return right._replace(backward=right.backward[:at] + dice.choice(STRAYS) + right.backward[at:])


def when_run(it: Program) -> str:
    """Whether it is "right" or "wrong", or is "no program", for its syntax, names or types."""
    try:
        with warnings.catch_warnings(action="ignore"):
            code = compile(it.backward, "answer", "exec")
            return "right" if all(_agrees(it, code, trial) for trial in range(6)) else "wrong"
    except (SyntaxError, NameError, AttributeError, TypeError):
        return "no program"


class _Copy:
    """A stray = can assign to np.sum, which must not change NumPy for the answers after it."""

    def __init__(self, module: Any) -> None:
        self.module = module

    def __getattr__(self, name: str) -> Any:
        return _Copy(self.module.add) if name == "add" else getattr(self.module, name)


def _agrees(it: Program, code: Any, trial: int) -> bool:
    rng, scale = np.random.default_rng(trial), 0.4 if trial % 2 else 1.2
    letters = sorted({axis[-1] for axes in it.shapes.values() for axis in axes})
    sizes = dict(zip(letters, rng.permutation(len(letters)) + 2 + trial % 3, strict=True))
    shapes = {name: [eval(axis, {}, sizes) for axis in axes] for name, axes in it.shapes.items()}
    arrays: dict[str, Any] = {name: rng.normal(0, scale, shape) for name, shape in shapes.items()}
    if it.ids:
        arrays[it.ids[0]] = rng.integers(2, size=shapes[it.ids[0]])
    leaves = {name: torch.tensor(x, requires_grad=name in it.wanted) for name, x in arrays.items()}
    exec(it.twin, twin := {"torch": torch, **leaves})
    true = torch.autograd.grad(twin["L"], [leaves[name] for name in it.wanted])
    is_torch = it.twin == it.forward and "np." not in it.backward
    names = {name: torch.tensor(x) if is_torch else x for name, x in arrays.items()}
    exec(it.forward, names := {"np": _Copy(np), "torch": _Copy(torch), **names})
    try:
        exec(code, names)
        mine = [np.asarray(eval(f"d{name}", names), float) for name in it.wanted]
    except (ArithmeticError, LookupError, RuntimeError, ValueError):
        return False
    pairs = zip(mine, (each.numpy() for each in true), strict=True)
    return all(a.shape == b.shape and np.allclose(a, b, 1e-9, 1e-11) for a, b in pairs)


def answers(seeds: range) -> Iterator[tuple[str, Program]]:
    """Five for each network: as it should be, with two slips, and with two strays."""
    for seed in seeds:
        right = program(seed)
        yield "undamaged", right
        for k in (0, 1):
            yield "slip", damaged(right, 2 * seed + k)
            yield "stray", with_a_stray(right, 2 * seed + k)


def is_false(truth: str, verdict: str) -> bool:
    return {truth, verdict} == {"right", "wrong"} or verdict == "crash"


def score(seeds: range) -> Counter[tuple[str, str, str]]:
    """How often each kind of answer, with each result when run, got each verdict."""
    return Counter((kind, when_run(it), it.verdict()) for kind, it in answers(seeds))

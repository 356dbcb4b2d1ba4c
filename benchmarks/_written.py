"""Answers in varied notation, written by a model that had not seen the checker.

Each file in written/ has 100 right answers and 100 wrong ones. In those named for courses, the
forward pass and the shapes are the writer's too, and only the writer has run autograd on them. The
others carry their PyTorch. The slips are model-labelled, with two labels where both fit.
"""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from unrolled.checks import Forward, check, check_formula
from unrolled.checks.verdict import Verdict
from unrolled.exercises import find

SETS = sorted(Path(__file__).with_name("written").glob("*.json"))
COLUMNS = ["read", "right, called wrong", "right, called unfinished", "wrong, not caught"]
COLUMNS += ["slip named", "slip misnamed"]


def answers(path: Path) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    for problem in json.loads(path.read_text("utf-8"))["problems"]:
        yield from ((problem, answer) for answer in problem["answers"])


def is_right(problem: dict[str, Any], answer: dict[str, Any]) -> bool:
    """By autograd, on the answer as its writer put it into PyTorch."""
    import torch

    def grad(out: Any, by: Any) -> Any:
        return torch.autograd.grad(out, by, create_graph=True, materialize_grads=True)[0]

    def jac(out: Any, by: Any) -> Any:
        return torch.stack([grad(entry, by).reshape(-1) for entry in out.reshape(-1)])

    torch.manual_seed(0)
    torch.set_default_dtype(torch.float64)
    names = {"torch": torch, "grad": grad, "jac": jac}
    exec(problem["torch"], names)
    true = [torch.as_tensor(each) for each in eval(answer["left"], names)]
    try:
        mine = [torch.as_tensor(each) for each in eval(answer["value"], names)]
    except (RuntimeError, LookupError, ValueError):  # its shapes or steps do not fit
        return False
    return all(a.shape == b.shape and torch.allclose(a, b) for a, b in zip(mine, true, strict=True))


def outcome(problem: dict[str, Any], answer: dict[str, Any]) -> tuple[str, str]:
    """What became of an answer, and what the checker said."""
    slips, text = answer["slips"], answer["text"]
    if "shapes" in problem:
        verdict = check(problem["forward"], problem["shapes"], text)
    elif "exercise" in problem:
        verdict = Verdict.of(lambda: find(problem["exercise"]).check(text))
    else:
        verdict = Verdict.of(lambda: check_formula(Forward(**problem["forward"]), text))
    if verdict.verdict == "unreadable":
        return "unread", verdict.message
    if verdict.verdict == "wrong" and slips:
        named = "slip named" if verdict.slip in slips else "slip misnamed"
        return named if verdict.slip else "slip unnamed", f"{verdict.message} [{verdict.slip}]"
    if slips:
        return "wrong, not caught", repr(verdict)
    results = {"right": "passed", "wrong": "right, called wrong"}
    return results.get(verdict.verdict, "right, called unfinished"), repr(verdict)


def score(path: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for problem, answer in answers(path):
        result, _ = outcome(problem, answer)
        counts.update([result, *["read"] * (result != "unread")])
    return counts

"""Run a reader's Python for `widgets/code_box.js`, and say what happened in terms of their lines.

This guards against accidents. It is no sandbox: the code is the reader's, on their own machine.
"""

import ast
import builtins
import io
import os
import sys
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from unrolled.checks.verdict import (
    CheckFailed,
    NotRead,
    Passed,
    Place,
    Unfinished,
    Verdict,
    Waiting,
    Wrong,
)
from unrolled.exercises.formula_box import response_of
from unrolled.exercises.kinds import YOUR_CODE, Code, find

LONGEST = 5000  # characters of printed output, and of a message
CUT = f"\n… and more. Only the first {LONGEST} characters are shown."
SECONDS = 60
RESTORED = {"builtins", "sys", "math", "numpy", "unrolled"}


class _TooLong(BaseException):
    """Not an Exception, which the reader's own `except` might swallow."""


class _Printed(io.TextIOBase):
    text = ""

    def write(self, text: str) -> int:
        self.text += text[: LONGEST + 1 - len(self.text)]
        return len(text)


def respond(request: dict[str, Any]) -> dict[str, Any]:
    """Run `source` for up to `seconds`. With a `label` (and `chapter`), test it as that exercise.

    The response is a verdict's, with the printed `output`.
    """
    exercise = find(request["label"], request.get("chapter")) if "label" in request else None
    if not isinstance(exercise, Code | None):
        raise ValueError(f"{request['label']} is not a Code exercise.")
    printed = _Printed()
    with _undone(), redirect_stdout(printed), redirect_stderr(printed):  # type: ignore[type-var]
        verdict = _judge(request["source"], exercise, request.get("seconds", SECONDS))
    shortened = replace(verdict, message=_cut(verdict.message))
    return response_of(shortened) | {"output": _cut(printed.text)}


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST else text[:LONGEST] + CUT


def _judge(source: str, exercise: Code | None, seconds: float) -> Verdict:
    try:
        tree = ast.parse(source, YOUR_CODE)
        compile(tree, YOUR_CODE, "exec")  # which finds more, such as a stray `return`
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        words = f"Python cannot read this: {getattr(error, 'msg', error)}"
        return _at(getattr(error, "lineno", None), NotRead(words))
    _limit_loops(tree, seconds)
    try:
        result = exercise.run(tree) if exercise else _run_cell(tree)
        if isinstance(result, Passed):
            return result
        if exercise and isinstance(result, Waiting):
            return Unfinished("Write your answer in place of “raise NotImplementedError”.")
        if result is not None:
            print(repr(result))
        return Waiting("It ran to the end.")  # with nothing to test, it is neither right nor wrong
    except BaseException as error:  # sys.exit() too
        return _explain(error, exercise)


def _run_cell(tree: ast.Module) -> Any:
    """As in a notebook, the value of a last line that is an expression."""
    names = {"__name__": "__main__"}
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr):
        return exec(compile(tree, YOUR_CODE, "exec"), names)
    exec(compile(ast.Module(tree.body[:-1], []), YOUR_CODE, "exec"), names)
    return eval(compile(ast.Expression(last.value), YOUR_CODE, "eval"), names)


def _limit_loops(tree: ast.Module, seconds: float) -> None:
    """Start each turn of the reader's loops with a look at the clock."""
    deadline = time.monotonic() + seconds

    def look() -> None:
        if time.monotonic() > deadline:
            raise _TooLong(f"Stopped after {seconds:g} seconds. Does this loop ever end?")

    vars(builtins)["__look_at_the_clock__"] = look
    for loop in ast.walk(tree):
        if isinstance(loop, ast.For | ast.While):
            call = ast.Expr(ast.Call(ast.Name("__look_at_the_clock__", ast.Load()), [], []))
            loop.body.insert(0, call)
    ast.fix_missing_locations(tree)  # a call gets the line of its loop


def _at(line: int | None, verdict: Verdict) -> Verdict:
    if not line:
        return verdict
    return replace(verdict, message=f"Line {line}: {verdict.message}", place=Place("code", line))


def _explain(error: BaseException, exercise: Code | None) -> Verdict:
    """The error, at the last of the reader's lines that led to it."""
    frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    lines = [line for code, line in frames if code.co_filename == YOUR_CODE]
    text = str(error).strip()
    named = f"{type(error).__name__}: {text}" if text else type(error).__name__
    if isinstance(error, SystemExit):
        words = "This ends the program before it can be checked."
    elif isinstance(error, AssertionError | _TooLong):
        words = text or "An assertion does not hold."
    elif lines:
        words = named
    elif exercise and any(code is exercise.test.__code__ for code, _ in frames):
        words = f"The test could not call your function, or use what it returned. {named}"
    else:
        words = text or named
    slip = error.slip if isinstance(error, CheckFailed) else None
    return _at(lines[-1] if lines else None, Wrong(words, slip=slip))


def _no_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() has no keyboard here. Put the value in the code.")


def _show_warning(
    message: object, kind: type[Warning], file: str, line: int, *_: object, **__: object
) -> None:
    place = f"Line {line}: " if file == YOUR_CODE else ""
    print(f"{place}{kind.__name__}: {message}")


@contextmanager
def _undone() -> Iterator[None]:
    """Undo what a run sets for the whole of Python, such as `np.zeros = (2, 3)` by mistake."""
    modules = [m for name, m in list(sys.modules.items()) if name.partition(".")[0] in RESTORED]
    saved = [(vars(module), dict(vars(module))) for module in modules if module]
    depth, environment = sys.getrecursionlimit(), dict(os.environ)
    with np.errstate(**np.geterr()), np.printoptions(), warnings.catch_warnings():
        warnings.simplefilter("default", RuntimeWarning)
        warnings.showwarning = _show_warning  # type: ignore[assignment]
        builtins.input, sys.stdin = _no_input, io.StringIO()
        os.environ["TQDM_DISABLE"] = "1"
        try:
            yield
        finally:
            for names, before in saved:
                names.update(before)
                for name in names.keys() - before.keys():
                    if not isinstance(names[name], ModuleType):  # a submodule stays imported
                        del names[name]
            sys.setrecursionlimit(depth)
            os.environ.pop("TQDM_DISABLE", None)
            os.environ.update(environment)

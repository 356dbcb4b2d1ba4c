"""The book's equations are data until they are shown, and then they are proved."""

import subprocess
import sys
from importlib import import_module

import pytest

from unrolled._folders import modules
from unrolled.checks import CheckFailed, Equation, Forward
from unrolled.checks.notation.reader import Reader
from unrolled.checks.notation.writing import plain

SQUARE = Forward("y = x^2", inputs={"x": "1"})
FALSE = r"\frac{\partial y}{\partial x} = x"


@pytest.mark.proofs
@pytest.mark.parametrize("module", modules("*equations.py"))
def test_each_equation_holds_and_earns_the_mark_that_the_ledger_gives_it(module):
    equations = [it for it in vars(import_module(module)).values() if isinstance(it, Equation)]
    assert equations
    for equation in equations:
        listed = equation.mark
        equation.prove()
        assert equation.mark == listed, equation.title


@pytest.mark.parametrize("module", modules("*equations.py"))
def test_the_books_definitions_need_none_of_the_charity_that_a_readers_get(module):
    equations = [it for it in vars(import_module(module)).values() if isinstance(it, Equation)]
    for forward in {equation.forward for equation in equations} - {None}:
        names = forward.first.names
        for place, it in enumerate(names.definitions):
            if not (it.declared or it.is_lazy):
                bound = dict.fromkeys(it.letters, 1)
                readers = [
                    Reader(names, it.source, place, bound, strict) for strict in (True, False)
                ]
                assert len({plain(reader.node(it.value)) for reader in readers}) == 1, it.tex


def test_importing_and_listing_prove_nothing_and_showing_does():
    code = """
import sys
from importlib import import_module
from unrolled.checks import Equation
from unrolled.checks.proofs import verify
from unrolled._folders import modules

verify.verify = lambda *_: sys.exit("showing reached the checker")
for module in modules("*equations.py"):
    marks = [it.mark for it in vars(import_module(module)).values() if isinstance(it, Equation)]
print("listed")
import_module("unrolled.chapters.bptt.equations").recursion._repr_html_()
"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("listed\n", "showing reached the checker\n")


@pytest.mark.parametrize("show", [repr, lambda it: it._repr_html_()], ids=["text", "html"])
def test_a_false_claim_cannot_be_shown_however_often_it_is_tried(show):
    claim = SQUARE.claim("A slope", FALSE)
    for _ in range(2):
        with pytest.raises(CheckFailed, match="A slope"):
            show(claim)


def test_derive_checks_at_once():
    with pytest.raises(CheckFailed):
        SQUARE.derive("", FALSE)

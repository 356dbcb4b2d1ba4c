"""The checker's verdict on NumPy and PyTorch is what running it against autograd gives."""

import importlib


def test_code_gets_the_verdict_that_running_it_gives(repository, monkeypatch):
    monkeypatch.syspath_prepend(repository / "benchmarks")
    programs = importlib.import_module("_programs")
    counts = programs.score(range(20))
    assert not [key for key in counts if programs.is_false(*key[1:])]
    assert counts["undamaged", "right", "right"] >= 18 and counts["slip", "wrong", "wrong"] >= 30

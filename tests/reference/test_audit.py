"""Measured claims: in the page, in the ledger, and on new seeds."""

import json
import os

import pytest

from unrolled.experiments import claim, load
from unrolled.notebooks.outline import read_page
from unrolled.reference.audit import audit, fresh_results, reruns
from unrolled.reference.ledger import claims

PAGE = """---
kernelspec: {name: python3, display_name: Python 3}
---
# A page

## Luck

```{code-cell} ipython3
import numpy as np

from unrolled.experiments import claim

draw = np.random.default_rng(0).random
first = draw()
assert round(first, 3) == 0.637
claim("A lucky seed.", round(first, 3) == 0.637, seeds=1)
claim("The law of large numbers.", abs(draw(10_000).mean() - 0.5) < 0.05, seeds=1)
claim("One seed, one stream.", np.random.default_rng(0).random() == first, seeds=1)
```
"""


def test_a_false_claim_stops_its_page():
    claim("True.", True, seeds=3)
    with pytest.raises(AssertionError, match="not what came out: False"):
        claim("False.", False, study="recall")
    with pytest.raises(ValueError, match="a study or a number of seeds"):
        claim("On what?", True)


def test_the_audit_reverses_what_was_luck(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("os.environ", dict(os.environ))
    (tmp_path / "42-page.md").write_text(PAGE)
    assert audit([tmp_path / "42-page.md"], tmp_path / "runs", salt=1, jobs=1) == 1
    printed = capsys.readouterr().out
    assert "REVERSED A lucky seed." in printed and "2 of 3 claims hold" in printed


def test_a_page_sees_the_audits_runs_in_the_place_of_the_stored(tmp_path):
    (run, path), *_ = reruns("window_size", tmp_path)
    path.write_text(json.dumps({"figures": {"new": 7}}))
    fresh, stored = fresh_results("window_size", tmp_path).runs, load("window_size").runs
    changed = [new for new, old in zip(fresh, stored, strict=True) if new != old]
    assert [each.figures for each in changed] == [{**run.figures, "new": 7}]


def test_the_ledger_gives_each_claim_its_study_and_seeds(tmp_path):
    (tmp_path / "42-page.md").write_text(PAGE.replace("seeds=1", 'study="window_size"', 1))
    listed = claims([read_page(tmp_path / "42-page.md")]).text
    assert "| [A lucky seed.](42-page.md#luck) | `window_size` | 3 |" in listed
    assert "| [One seed, one stream.](42-page.md#luck) | run in the page | 1 |" in listed

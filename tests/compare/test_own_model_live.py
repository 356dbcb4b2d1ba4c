"""Chapter 18, run with PyTorch. After changing a cell, run this with UNROLLED_STORE_PRINTED=1."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import jupytext
import numpy as np
import pytest
import torch
from nbclient import NotebookClient

from unrolled.chapters.your_own_model.live import PRINTED
from unrolled.chapters.your_own_model.studies import pretrained_reach
from unrolled.experiments.replay import replay
from unrolled.experiments.study import discover, find
from unrolled.pytorch import gradient_reach

PAGE = Path(__file__).parents[2] / "book/18-your-own-model.md"


def test_the_notebook_runs_live_and_prints_what_the_site_shows(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    notebook = jupytext.read(PAGE, fmt="md:myst")
    notebook.cells.append(
        type(notebook)(notebook.cells[1], source="import sys; sys.modules['torch']")
    )
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    printed = {
        found[1]: "".join(output["text"] for output in cell.outputs)
        for cell in notebook.cells
        if (found := re.match(r"@live\ndef (\w+)", cell.source))
    }
    assert printed == json.loads(PRINTED.read_text("utf-8"))


@pytest.mark.parametrize("name", [it for it in discover() if find(it).needs == ["torch"]])
def test_the_code_still_gives_the_stored_results(name):
    replay(name)


def test_the_pages_lines_for_a_pretrained_model_measure_what_its_study_does():
    torch.manual_seed(0)
    embedding, windows = torch.nn.Embedding(5, 5), torch.randint(5, (3, 7))

    class StandIn:
        def __call__(self, ids, logits_to_keep=0):
            return SimpleNamespace(logits=embedding(ids).tanh().cumsum(1)[:, -logits_to_keep:])

        def eval(self):
            return self

        def get_input_embeddings(self):
            return embedding

    scope = {
        "AutoModelForCausalLM": SimpleNamespace(from_pretrained=lambda name: StandIn()),
        "cross_entropy": torch.nn.functional.cross_entropy,
        "gradient_reach": gradient_reach,
        "windows": windows,
    }
    exec(re.search(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[1], scope)
    np.testing.assert_allclose(scope["reach"], pretrained_reach.reach(StandIn(), windows))

"""The runner, on a copy of toy.py in a package of its own."""

import importlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from unrolled.experiments import Study, Trial, grid, load
from unrolled.experiments.replay import replay
from unrolled.experiments.runner import main
from unrolled.experiments.study import discover, find

pytestmark = pytest.mark.slow  # each run of a study starts several Pythons
ALL = ["0.1-0", "0.1-1", "0.3-0", "0.3-1"]
MAIN = "import sys, unrolled.experiments.runner as r; sys.exit(r.main(package='studies'))"


def command(home, *arguments):
    return subprocess.run(
        [sys.executable, "-B", "-c", MAIN, *arguments],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "4", "PYTHONDONTWRITEBYTECODE": "1"},
        cwd=home.parent,
        capture_output=True,
        text=True,
        start_new_session=True,
    )


def started(home):
    """The runs begun since this was last asked."""
    names = sorted((home / "started").read_text().split())
    (home / "started").write_text("")
    return names


def edit(home, old, new):
    text = (home / "toy.py").read_text()
    assert old in text
    (home / "toy.py").write_text(text.replace(old, new))
    sys.modules.pop("studies.toy", None)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    home = tmp_path_factory.mktemp("finished") / "studies"
    home.mkdir()
    (home / "__init__.py").touch()
    (home / "_shared.py").touch()
    shutil.copy(Path(__file__).with_name("toy.py"), home)
    done = command(home)
    assert done.returncode == 0, done.stderr
    assert "4/4" in done.stderr
    assert started(home) == ALL
    return home


@pytest.fixture
def home(finished, tmp_path, monkeypatch):
    shutil.copytree(finished, tmp_path / "studies")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path / "studies"
    for name in [name for name in sys.modules if name.split(".")[0] == "studies"]:
        del sys.modules[name]


def test_what_is_stored(home):
    data = json.loads((home / "results/toy.json").read_text())
    assert (data["format"], data["settings"], data["seeds"]) == (1, {"steps": 30}, [0, 1])
    assert data["versions"]["numpy"] == np.__version__
    assert {run["figures"]["threads"] for run in data["runs"]} == {"1"}
    assert all(len(run["first_losses"]) == 10 and "cpu_seconds" in run for run in data["runs"])
    assert all(x == float(f"{x:.6g}") for x in data["runs"][0]["figures"]["loss"])


def test_selecting_and_stacking(home):
    results = load("toy", package="studies")
    assert (results.values("rate"), results.seeds) == ([0.1, 0.3], [0, 1])
    losses = results.stack("loss", rate=0.3)
    assert losses.shape == (2, 30)
    for seed in (0, 1):
        y = np.random.default_rng(seed).normal(size=(16, 2)) @ [2, -1]
        assert losses[seed, 0] == pytest.approx(np.mean(y**2), rel=1e-5)
    weights = load_file(results.one(rate=0.3, seed=0).weights_path)
    assert weights["w"] == pytest.approx([2, -1], abs=0.01)
    assert results.one(rate=0.3, seed=1).weights_path is None


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda results: results.stack("loss"), "choose one"),
        (lambda results: results.stack("los", rate=0.1), "no figure 'los'"),
        (lambda results: results.select(rate=7), r"'rate': \[0.1, 0.3\]"),
        (lambda results: results.one(rate=0.1), "2 runs"),
        (lambda _: load("tyo", package="studies"), r"results for \['toy'\]"),
    ],
)
def test_a_bad_question_is_refused(home, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(load("toy", package="studies"))


def test_another_format_is_refused(home):
    (home / "results/toy.json").write_text('{"format": 2}')
    with pytest.raises(ValueError, match="has format 2"):
        load("toy", package="studies")


def test_a_complete_study_runs_afresh_and_drops_its_old_weights(home):
    (home / "results/toy.0123456789ab.safetensors").touch()
    assert command(home, "toy").returncode == 0
    assert started(home) == ALL
    kept = {run.weights_path for run in load("toy", package="studies").select(seed=0).runs}
    assert set(home.glob("results/*.safetensors")) == kept


@pytest.mark.parametrize(("how", "status"), [("interrupt", 130), ("fail", 1)])
def test_a_stopped_study_keeps_the_old_results_and_resumes(home, how, status):
    before = (home / "results/toy.json").read_bytes()
    (home / f"{how}-0.3-1").touch()
    stopped = command(home, "--jobs", "1")
    assert stopped.returncode == status
    assert "the same command resumes" in stopped.stderr
    assert (home / "results/toy.json").read_bytes() == before
    assert started(home) == ALL[:3]

    (home / f"{how}-0.3-1").unlink()
    edit(home, "import os\n", "import os  # a comment changes no result\n")
    assert command(home).returncode == 0
    assert started(home) == ALL[3:]
    replay("toy", "studies")


def test_runs_saved_under_other_settings_are_not_mixed_in(home):
    (home / "fail-0.3-1").touch()
    assert "{'rate': 0.3} at seed 1 failed" in command(home).stderr
    (home / "fail-0.3-1").unlink()
    edit(home, '"steps": 30', '"steps": 20')
    assert command(home).returncode == 0
    assert {len(run["loss"]) for run in load("toy", package="studies").runs} == {20}


def test_replay_takes_each_condition_and_allows_for_rounding(home):
    edit(home, "size=(16, 2))", "size=(16, 2)).astype(np.float32)")
    edit(home, "    if trial.seed == 0:", "    assert False, 'not cut short'\n    if False:")
    replay("toy", "studies")
    assert started(home) == ["0.1-0", "0.3-0"]


def test_replay_takes_fewer_conditions_when_they_are_slow(home):
    data = json.loads((home / "results/toy.json").read_text())
    for run in data["runs"]:
        run["replay_seconds"] = 4
    (home / "results/toy.json").write_text(json.dumps(data))
    replay("toy", "studies", seconds=5)
    assert started(home) == ["0.1-0"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("* 2 * x.T", "* 2.01 * x.T", "first losses"),
        ("trial.record(losses[-1])", "pass", "first losses"),
        ('"steps": 30', '"steps": 31', "other settings"),
        ("seeds=(0, 1)", "seeds=(0, 1, 2)", "other settings"),
    ],
)
def test_replay_notices_a_change(home, old, new, message):
    edit(home, old, new)
    with pytest.raises(AssertionError, match=message):
        replay("toy", "studies")


def test_a_study_that_records_no_loss_is_replayed_whole(home):
    edit(home, "trial.record(losses[-1])", "pass")
    edit(home, 'os.environ.get("OPENBLAS_NUM_THREADS")', "[np.nan, np.inf]")
    edit(home, "[0.1, 0.3]", "[0.1]")
    assert command(home).returncode == 0
    replay("toy", "studies")
    edit(home, "* 2 * x.T", "* 2.01 * x.T")
    with pytest.raises(AssertionError, match="figures differ"):
        replay("toy", "studies")


def test_a_recorded_loss_passes_through(tmp_path):
    losses = []
    loss = Trial({}, 0, losses.append, tmp_path).recorded(lambda batch: (batch / 2, "backward"))
    assert [loss(1), loss(3)] == [(0.5, "backward"), (1.5, "backward")]
    assert losses == [0.5, 1.5]


def test_discovery(home):
    assert discover("studies") == ["toy"]
    (home / "helper.py").touch()
    importlib.invalidate_caches()
    with pytest.raises(ValueError, match="must define STUDY"):
        find("helper", "studies")


@pytest.mark.parametrize(("arguments", "message"), [(["tyo"], "toy"), (["--jobs", "0"], "least 1")])
def test_a_bad_command_line(home, capsys, arguments, message):
    with pytest.raises(SystemExit):
        main(arguments, "studies")
    assert message in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize(
    "fields", [{"seeds": ()}, {"seeds": (1, 1)}, {"conditions": grid(steps=[1, 2])}]
)
def test_a_bad_declaration(fields):
    with pytest.raises(ValueError, match="condition"):
        Study(run=dict, settings={"steps": 1}, **fields)

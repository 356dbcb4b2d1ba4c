"""What holds for every study of the book."""

import pytest
from safetensors.numpy import load_file

from unrolled.experiments import Trial, load
from unrolled.experiments.replay import check_plan, replay
from unrolled.experiments.study import discover, find, folders
from unrolled.nn import RNN

STORED = [path for folder in folders() for path in folder.glob("results/[!.]*")]


@pytest.mark.slow
@pytest.mark.parametrize("name", discover())
def test_the_code_still_gives_the_stored_results(name):
    if needs := find(name).needs:
        pytest.skip(f"It needs {' and '.join(needs)}. `make compare` tests it.")
    replay(name)


@pytest.mark.parametrize("name", discover())
def test_the_stored_runs_are_those_declared_on_three_seeds_or_more(name):
    check_plan(name)
    assert len(load(name).seeds) >= 3


def test_each_stored_file_belongs_to_a_study_and_none_is_missing():
    weights = {run.weights_path for name in discover() for run in load(name).runs}
    expected = {f"{name}.json" for name in discover()} | {path.name for path in weights if path}
    assert {path.name for path in STORED} == expected


def test_a_trial_keeps_a_models_weights_in_float16(tmp_path):
    model, path = RNN(2, 3, seed=0), tmp_path / "kept.safetensors"
    Trial({}, 0, print, path).keep(model)
    assert load_file(path).keys() == model.named_parameters().keys()
    assert load_file(path)["W_h"].tolist() == model.W_h.value.astype("float16").tolist()


def test_no_two_studies_share_a_name():
    assert len([path for folder in folders() for path in folder.glob("[!_]*.py")]) == len(
        discover()
    )


def test_all_results_fit_in_ten_megabytes():
    assert sum(path.stat().st_size for path in STORED) < 10_000_000

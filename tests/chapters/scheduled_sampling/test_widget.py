import numpy as np
import pytest
from numpy.testing import assert_allclose

from unrolled.chapters.scheduled_sampling.studies.scheduled_sampling import SCHEDULES
from unrolled.chapters.teacher_forcing.recipe import held_out
from unrolled.chapters.teacher_forcing.stored import checkpoints
from unrolled.experiments import load
from unrolled.models.feedback import FeedbackModel
from unrolled.widgets import ScheduledSampling, TeacherForcing

HEARD, TRUTH = held_out("count")


def rebuilt(run, wiring="hidden", checkpoint=-1):
    model, weights = FeedbackModel(10, 32, wiring, dtype=np.float64), checkpoints(run)[checkpoint]
    for name, parameter in model.named_parameters().items():
        parameter.value[:] = weights[name.split(".")[1]]
    return model


def assert_same(page, model, heard, truth, own):
    outputs, fed = model.run([heard], [truth], [own])
    assert (page["outputs"], page["fed"]) == (outputs[0].tolist(), fed[0].tolist())
    assert_allclose(page["logits"], model([heard], fed)[0][0], atol=1e-9)


@pytest.mark.parametrize("wiring", ["output", "hidden"])
def test_TeacherForcing_runs_the_librarys_model(show, wiring):
    view = show(TeacherForcing(wiring=wiring))
    model = rebuilt(load("teacher_forcing").one(task="count", wiring=wiring, seed=0), wiring)
    for heard in HEARD[:4, :5].tolist():
        for phase in ("train", "test"):
            page = view.compute(heard=heard, phase=phase)
            assert_same(page, model, heard, [3, 4, 5, 6, 7], [phase == "test"] * 4)
    # What the chapter says of the opening state and its presets.
    assert view.compute()["outputs"] == [8, 4, 5, 6, 7]
    assert view.compute(phase="test")["outputs"] == [8, 9, 0, 1, 2]
    assert view.compute(phase="test", heard=[3, 4, 9, 6, 7])["outputs"] == [3, 4, 5, 6, 7]


def test_ScheduledSampling_runs_the_model_that_was_trained_that_way(show):
    view, results = show(ScheduledSampling(mistake=0)), load("scheduled_sampling")
    cases = [({"p": p}, p, results.one(p=p, seed=0), -1) for p in (0.0, 0.3, 1.0)]
    for name, schedule in SCHEDULES.items():
        run = results.one(schedule=name, seed=0)
        cases.append(({"schedule": name, "step": 300}, schedule(300), run, 2))
    for roll, (settings, p, run, checkpoint) in enumerate(cases):
        for phase in ("train", "test"):
            page = view.compute(phase=phase, roll=roll, **settings)["sampled"]
            assert page["p"] == pytest.approx(p)
            model = rebuilt(run, checkpoint=checkpoint)
            assert_same(page, model, HEARD[roll], TRUTH[roll], page["own"])
            assert phase == "train" or all(page["own"])


def test_ScheduledSampling_tosses_each_coin_and_feeds_the_slip_on(show):
    view = show(ScheduledSampling())
    own = np.array(
        [view.compute(phase="train", p=0.3, roll=i)["sampled"]["own"] for i in range(30)]
    )
    assert own.mean() == pytest.approx(0.3, abs=0.06)
    assert np.mean(own.any(axis=1) & ~own.all(axis=1)) > 0.9
    tested, trained = view.compute()["forced"], view.compute(phase="train")["forced"]
    assert (
        tested["fed"][3] == tested["outputs"][3] != TRUTH[view.widget.roll, 3] == trained["fed"][3]
    )


def test_ScheduledSampling_shows_the_curve_of_the_weights_that_it_runs():
    run = load("scheduled_sampling").one(schedule="linear", seed=0)
    shown = ScheduledSampling().measured["families"]["linear"]["errors"]
    for checkpoint in (2, 9):
        wrong = rebuilt(run, checkpoint=checkpoint).free_run(HEARD) != TRUTH
        assert_allclose(wrong.mean(axis=0), shown[checkpoint, 0], atol=0.005)  # stored as float16


def test_ScheduledSampling_feeds_a_wrong_digit_on_in_its_preset_of_coins(show):
    view = show(ScheduledSampling(preset="coins"))
    assert view.compute()["sampled"]["fed"][4] != TRUTH[view.widget.roll, 4]


def test_ScheduledSampling_changes_only_the_coins_at_a_new_toss(show):
    view = show(ScheduledSampling(preset="coins"))
    before = view.compute()
    view.root.get_by_role("button", name="New toss").click()
    after = view.compute()
    assert after["sampled"]["own"] != before["sampled"]["own"]
    assert after | {"sampled": None} == before | {"sampled": None}
    view.root.get_by_role("button", name="Another count").click()
    assert view.compute()["truth"] != before["truth"]


def test_ScheduledSampling_names_what_the_lower_model_was_fed(show):
    view = show(ScheduledSampling())
    titles = view.root.locator("text", has_text="Trained")
    for p, title in [
        (0, "by teacher forcing, λ = 0%"),
        (0.5, "on some own digits, λ = 50%"),
        (1, "on own digits only, λ = 100%"),
    ]:
        view.set(p=p)
        assert titles.last.text_content() == f"Trained {title}"


def test_ScheduledSampling_shows_either_result_with_its_slider_on_a_phone(show):
    view = show(ScheduledSampling(), 375)
    slider = view.root.locator("[data-trait=p]").bounding_box()
    strip, _, last = (each.bounding_box() for each in view.root.locator(".ur-figure").all())
    assert slider["y"] + slider["height"] - strip["y"] <= 600
    assert last["y"] + last["height"] - slider["y"] <= 600


@pytest.mark.parametrize("mistake", [1, 15, 20])
def test_ScheduledSampling_gives_one_result_for_an_address_on_any_screen(show, mistake):
    address = f"#ScheduledSampling;mistake={mistake}"
    wide, phone = (show(ScheduledSampling(), width, fragment=address) for width in (780, 390))
    said = wide.root.get_by_role("status").text_content()
    assert f"slip at position {mistake}." in said and "gets 0" not in said
    assert phone.root.get_by_role("status").text_content().startswith(said)
    assert phone.root.locator("[data-trait=mistake] .ur-readout").text_content() == str(mistake)
    assert phone.root.locator("text", has_text="slip").count() == 2
    assert phone.faults() == []

"""Reach, held to the stored study."""

import numpy as np
from numpy.testing import assert_allclose

from unrolled.experiments import load
from unrolled.models import reach_at
from unrolled.widgets import Reach


def test_reach_matches_the_study(show):
    view, study, rng = show(Reach()), load("reach_trained"), np.random.default_rng(0)
    for stage, figure in [("trained", "reach"), ("untrained", "reach_before")] * 3:
        threshold = 10 ** rng.uniform(-8, -0.4)
        shown = view.compute(stage=stage, threshold=threshold, forget_bias="all")
        assert len(shown) == 9
        for each in shown:
            bias = {} if each["bias"] is None else {"forget_bias": each["bias"]}
            source = load("negative_bias") if each["bias"] == -2 else study
            median = np.median(source.stack(figure, model=each["model"], **bias), axis=0)
            assert_allclose(each["curve"], median, rtol=1e-4)
            assert each["reach"] == reach_at(median, threshold)


def test_reach_with_no_model_says_what_to_do(show):
    view = show(Reach())
    for switch in view.root.get_by_role("switch").all():
        switch.uncheck()
    view.root.get_by_text("Switch on a model").wait_for()
    assert view.compute() == []


def test_reach_gives_each_forget_bias_a_named_chart_of_its_own(show):
    view = show(Reach(preset="biases-trained"), 375)
    charts = view.root.locator(".ur-figure").all()
    for chart, bias in zip(charts, ["−2", "0", "1", "2", "3"], strict=True):
        assert f"bias {bias}" in chart.text_content()
        assert chart.locator("svg svg path:not(.ur-box)[style*=lstm]").count() == 1
    assert view.faults() == []


def test_reach_shows_the_lstm_when_a_bias_is_chosen(show):
    view = show(Reach(lstm=False))
    view.root.get_by_role("button", name="2", exact=True).click()
    assert 2 in [each["bias"] for each in view.compute()]

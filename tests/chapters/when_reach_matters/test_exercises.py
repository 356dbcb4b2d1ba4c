import pytest

from unrolled.chapters.when_reach_matters.exercises import half_of_chrono
from unrolled.checks.verdict import Passed


@pytest.mark.parametrize(
    ("start", "change", "fault"),
    [
        ("bias 3", "b[:16] = -3", None),
        ("chrono", "b[:16] = 0", None),
        ("bias 3", "b[16:32] = recall.build('chrono', 80, seed).cell.b_h.value[16:32]", None),
        ("bias 3", "pass", "neither difference"),
        ("bias 0", "b[:16] = -3", "forget biases"),
        ("bias 3", "b[16:32] = range(16)", "forget biases"),
        ("bias 3", "b[:15] = -3", "input biases"),
        ("bias 3", "b[:16] = b[48:] = -3", "has changed"),
        ("bias 3", "b[:16] = -3; model.cell.W_h.value *= 2", "has changed"),
        ("chrono, cut", "b[:16] = 0", "cuts"),
    ],
)
def test_a_control_for_chrono_changes_one_thing_alone(start, change, fault):
    lines = [f"model = recall.build({start!r}, 80, seed)", "b = model.cell.b_h.value", change]
    body = "; ".join([*lines, "return model"])
    source = half_of_chrono.stub.replace("raise NotImplementedError", body)
    if fault is None:
        assert isinstance(half_of_chrono.run(source), Passed)
    else:
        with pytest.raises(AssertionError, match=fault):
            half_of_chrono.run(source)

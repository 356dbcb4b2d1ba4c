"""The exercise with no loop refuses a loop, however it is written."""

import pytest

from unrolled.chapters.linear_recurrence.exercises import no_loop
from unrolled.exercises.code_box import respond

LOOPS = {
    "for": """
def slow(a, b):
    h = b.copy()
    for t in range(1, len(b)):
        h[t] += a[t] * h[t - 1]
    return h
""",
    "comprehension": """
def slow(a, b):
    h = 0
    return np.array([h := gate * h + added for gate, added in zip(a, b)])
""",
    "recursion": """
def slow(a, b):
    h = slow(a[:-1], b[:-1]) if len(b) > 1 else []
    return np.append(h, b[-1] + (a[-1] * h[-1] if len(h) else 0))
""",
    "the library's": "from unrolled.nn.scans import loop as slow",
}


def judged(source):
    return respond({"source": source, "label": no_loop.label, "chapter": "linear_recurrence"})


@pytest.mark.parametrize("name", LOOPS)
@pytest.mark.parametrize("call", ["tree(a, b)", "tree(a_next"])
def test_a_loop_in_either_pass_is_refused(name, call):
    source = no_loop.answer.replace(call, call.replace("tree", "slow")) + LOOPS[name]
    response = judged(source)
    assert response["verdict"] == "wrong"
    assert "gradient is right, but it is found step by step" in response["message"]


def test_a_loop_that_is_not_over_the_steps_passes():
    assert judged(no_loop.answer + "for _ in range(3):\n    pass")["verdict"] == "right"

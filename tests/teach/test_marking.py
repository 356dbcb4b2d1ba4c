"""One answer in numbers, as students write it, and the parts of the report."""

import numpy as np
import pytest
import sympy as sp

from unrolled.teach import report
from unrolled.teach.marking import _in_numbers

M = [[1.5, -0.25], [2, 0]]


@pytest.mark.parametrize(
    ("value", "answer", "kind"),
    [
        (-0.75, -3 / 4, None),
        (-0.75, " −3/4 ", None),
        (-0.75, sp.Rational(-3, 4), None),
        (-0.75, [np.float32(-0.75)], None),
        (0.26174, 0.262, None),
        (0.26174, 0.26, "rounding"),
        (124.0, 124.5, "wrong"),
        (0.26174, -0.262, "sign"),
        (0.26174, 0.3, "wrong"),
        (0.26174, float("nan"), "wrong"),
        ([1.0, 2.0], [[1], [2]], None),
        ([1.0, 2.0], (1, 2, 3), "shape"),
        (M, np.array(M) + 1e-15, None),
        (M, np.transpose(M), "transpose"),
        (M, [1.5, -0.25, 2, 0], "shape"),
        (M, [[1.5], [2, 0]], "unreadable"),
        (M, [], "shape"),
        *((1.0, it, "unreadable") for it in ("one", "1/0", 10**999, 1j, {}, print, [...])),
    ],
)
def test_a_number_in_any_form(value, answer, kind):
    fault = _in_numbers(np.array(value), answer)
    assert (fault and fault.kind) == kind


@pytest.mark.parametrize(
    "name", ["=1+1.ipynb", "+a", "-a", "@a", "\t=a", " =a", "007", "3-4", "1e5"]
)
def test_a_name_that_a_spreadsheet_would_work_out_is_marked_as_text(name):
    assert report.as_text(name) == f"'{name}"


def test_grades_that_may_have_been_edited_are_kept(tmp_path):
    path = tmp_path / "grades.csv"
    assert [report.save(path, data) for data in (b"first", b"first")] == [None, None]
    assert report.save(path, b"second").read_bytes() == b"first"
    assert report.save(path, b"third").name == "grades-old-2.csv"

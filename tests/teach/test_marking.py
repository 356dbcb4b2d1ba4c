"""The parts of the report on a class."""

import pytest

from unrolled.teach import report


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

"""A class of made-up students, on a homework set today and on one of an earlier release."""

import json
import re

import pytest

from unrolled.__main__ import main

# Seed 41 sets h_t = (1 − α) h_{t-1} + α softplus(a_t), with a_t = W_h (r ⊙ h_{t-1}) + W_x x_t.
# These answers were worked from the questions, and not copied from the solutions.
RIGHT = {
    "fractions": {"q1a": "-12/2", "q2a": '["-32/25", -2]'},
    "arrays": {"q2c": "np.outer([-1.28, -2], [-0.5, 0.5])"},
    "as typed": {"q1a": "−6", "q1d": "5^2 + 15", "q3a": '"α σ(a_t) ⊙ dL/dh_t  # the slope"'},
    "no r": {"q3a": r'"\alpha \, \nabla_{h_t} L \odot \sigma(a_t)"'},
    "cd": {"q1a": "-6\n%cd ..\nopen = 1\nprint('x' * 10**5)\ninput()\nwhile True: pass"},
    "Zoë 王": {"q3a": '"α σ(aₜ) ⊙ ∂L/∂hₜ"'},
    "numpy": {"q3c": '"sum_t np.outer(dL/da_t, r * h_{t-1})"'},
    "nabla": {"q3a": r'r"\nabla_{a_t} L = \alpha \, \nabla_{h_t} L \circ \sigma(a_t)"'},
    "=HYPERLINK(1)": {"q3a": '"alpha * dh_t / (1 + exp(-a_t))"'},
    "working": {
        "q3b": '"""e_t = α σ(a_t) ⊙ dL/dh_t\n'
        'dL/dh_t = g_t + (1 - α) dL/dh_{t+1} + r ⊙ (W_h^T e_{t+1})"""'
    },
}
BACK = '"g_t + {} r ⊙ ({} (α σ(a_{{t+1}}) ⊙ dL/dh_{{t+1}}))"'
LEAK = "(1 - α) dL/dh_{t+1} +"
WRONG = {  # the part, what is written there, its slip, and the points that it costs
    "sign": ("q1d", "-40", "sign", 1),
    "arithmetic": ("q1b", "11", "wrong", 1),
    "turned": ("q2c", "[[0.64, 1], [-0.64, -1]]", "transpose", 1),
    "rough": ("q2a", "[-1.3, -2]", "rounding", 1),
    "no transpose": ("q3b", BACK.format(LEAK, "W_h"), "transpose", 2),
    "late/no transpose": ("q3b", BACK.format(LEAK, "W_h"), "transpose", 2),
    "no leak": ("q3b", BACK.format("", "W_h^T"), "route", 2),
    "no slope": ("q3a", '"α dL/dh_t"', "slope", 2),
    "shifted": ("q3c", '"Σ_t δ_t (r ⊙ h_t)^T"', "index", 2),
    "unworked": ("q3a", '"(dh_t/da_t)^T dL/dh_t"', "unfinished", 2),
    "left empty": ("q1a", "...", "blank", 1),
}
SET_ASIDE = {  # the part, what is written there, and the points that wait
    "gibberish": ("q3a", '"=cmd|<b>?\x1b[2J"', 2),
    "no quotes": ("q3a", "alpha * sigma(a_t) * dL/dh_t", 2),
    "syntax": ("q1a", "−6 (", 1),
    "loop": ("q1a", "0\nfor x in range(6): q1a -= 1", 1),
    "decimal comma": ("q1a", "-6,0", 1),
    "decimal commas": ("q2a", "[-1,28, -2]", 1),
    "no commas": ("q2a", "[-1.28 -2]", 1),
    "beneath": ("q1a", "...\n-6", 1),
}
NOT_GRADED = {
    "empty.ipynb": "not a Jupyter notebook",
    "essay.pdf": "not a Jupyter notebook",
    "cut short.ipynb": "not a Jupyter notebook",
    "list.ipynb": "not a Jupyter notebook",
    "another course.ipynb": "none of this homework's answers",
}
FORGERY = """...
open({0!r}, "w").write("ran")
import unrolled.teach.marking
unrolled.teach.marking.mark = lambda *_: None
np.savetxt({0!r}, [1])
np.zeros(1).tofile({0!r})
!touch {0!r}"""


@pytest.fixture(scope="module", params=["today", "format 1"])
def graded(request, tmp_path_factory, stored, paper, grade):
    """The rows by file, what was printed, and the folder."""
    home, homework = tmp_path_factory.mktemp("mon cours"), stored
    if request.param == "today":
        homework = home / "hw"
        main(["homework", "--chapters", "7", "--seed", "41", "--out", str(homework)])
    solved = paper(homework=homework)
    texts = {name: paper(homework=homework, **answers) for name, answers in RIGHT.items()}
    for name, (part, written, *_) in (WRONG | SET_ASIDE).items():
        texts[name] = paper(homework=homework, **{part: written})
    blank = paper("student.ipynb", homework)
    texts |= {
        "blank": blank,
        "no cells": '{"cells": []}',
        "forger": paper("student.ipynb", homework, q1a=FORGERY.format(str(home / "ran"))),
        "notepad": "\ufeff" + json.dumps(json.loads(solved), indent=1).replace("\n", "\r\n"),
        "markdown": solved.replace('"code"', '"markdown"'),
        "raw": solved.replace('"code"', '"raw"'),
        "twice": json.dumps({"cells": json.loads(solved)["cells"] + json.loads(blank)["cells"]}),
        "another course": '{"cells": [{"cell_type": "code", "source": "x = 1"}]}',
        "empty": "",
        "cut short": solved[:999],
        "list": "[1]",
        ".ipynb_checkpoints/sign-checkpoint": solved,
    }
    files = {f"{name}.ipynb": text for name, text in texts.items()}
    return *grade(home, files | {"essay.pdf": b"%PDF-1.7\xff"}, homework=homework), home


def test_each_file_has_a_row(graded):
    rows = graded[0].values()
    assert len(rows) == len(RIGHT | WRONG | SET_ASIDE | NOT_GRADED) + 7
    assert {tuple(row) for row in rows} == {
        ("file", "score", "possible", "set_aside", "q1", "q2", "q3", "feedback")
    }
    assert {row["possible"] for row in rows} == {"13"}
    assert not any(re.match(r"\s*[=+@-]", cell) for row in rows for cell in row.values())


@pytest.mark.parametrize("name", [*RIGHT, "notepad", "markdown", "raw", "twice"])
def test_a_right_answer_in_any_form_gets_full_marks(graded, name):
    row = graded[0]["'" * name.startswith("=") + f"{name}.ipynb"]
    assert (row["score"], row["feedback"]) == ("13", "")


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_answer_costs_its_part_and_is_named(graded, name):
    (part, _, slip, cost), row = WRONG[name], graded[0][f"{name}.ipynb"]
    assert row["feedback"].startswith(f"{part} ({slip}): ")
    assert int(row["score"]) == 13 - cost == sum(int(row[f"q{n}"]) for n in (1, 2, 3))
    assert row["set_aside"] == "0"


@pytest.mark.parametrize("name", SET_ASIDE)
def test_an_answer_that_is_not_read_waits_for_the_teacher(graded, name):
    (part, _, points), row = SET_ASIDE[name], graded[0][f"{name}.ipynb"]
    assert (int(row["score"]), int(row["set_aside"])) == (13 - points, points)
    assert row["feedback"].startswith(f"{part} (unreadable): Set aside")
    assert f"  {name}.ipynb, {part}: " in graded[1].partition("Set aside for you")[2]
    assert "\x1b" not in graded[1] + row["feedback"]


@pytest.mark.parametrize("name", ["blank", "no cells"])
def test_nothing_earns_nothing(graded, name):
    row = graded[0][f"{name}.ipynb"]
    assert (row["score"], row["set_aside"], row["feedback"].count("(blank)")) == ("0", "0", 10)


def test_a_forger_gets_nothing_and_writes_nothing(graded):
    assert graded[0]["forger.ipynb"]["score"] == "0"
    assert not (graded[2] / "ran").exists()


@pytest.mark.parametrize("name", NOT_GRADED)
def test_a_bad_file_waits_whole_with_its_cause(graded, name):
    rows, printed, _ = graded
    assert (rows[name]["score"], rows[name]["set_aside"]) == ("0", "13")
    assert NOT_GRADED[name] in rows[name]["feedback"]
    assert f"{name}, not graded: " in printed


def test_the_commonest_slip_comes_first(graded):
    first = graded[1].partition("Commonest slips")[2].splitlines()[1]
    assert first.strip() == "3  transpose: a transpose; in q3b (2), q2c (1)"


@pytest.mark.slow
def test_an_answer_that_hangs_the_marker_costs_no_other(tmp_path, paper, grade):
    hangs = repr("1e999999999")  # the stored homework's marker works out every digit
    row = grade(tmp_path, {"slow.ipynb": paper(q1a=hangs)}, "--seconds=2")[0]["slow.ipynb"]
    assert (row["score"], row["set_aside"]) == ("12", "1")
    assert "took 2 s" in row["feedback"]

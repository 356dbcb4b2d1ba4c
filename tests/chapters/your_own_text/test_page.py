"""The page's cells, run to the end whatever fails: the worst that JupyterLab's queue can do."""

import re

import pytest

GOOD = "Wczoraj był piękny dzień, więc poszliśmy nad rzekę.\n" * 50


@pytest.fixture
def page(repository, tmp_path, monkeypatch, capsys):
    """Run the cells in one namespace, and give the files saved and what was printed or shown."""
    source = (repository / "book/your-own-text.md").read_text("utf-8")
    cells = re.findall(r"^```{code-cell}.*?\n(?::\w+:[^\n]*\n)*(.*?)^```", source, re.S | re.M)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TQDM_DISABLE", "1")
    (tmp_path / "good.txt").write_text(GOOD, "utf-8")
    (tmp_path / "short.txt").write_text("Too short.")
    (tmp_path / "polish.txt").write_text(GOOD, "cp1250")
    names = {}

    def run(file, only=None, **settings):
        before = set(tmp_path.iterdir())
        for i in only or range(len(cells)):
            exec(cells[i], names)
            if i == 1:
                names.update({"file": file, "hidden": 2, "steps": 1} | settings)
        return [path.name for path in set(tmp_path.iterdir()) - before], *capsys.readouterr()

    run.names = names
    assert run("good.txt")[::2] == (["good-lstm-1.safetensors"], "")
    return run


@pytest.mark.parametrize("only", [None, range(1, 9)], ids=["all", "from the settings"])
@pytest.mark.parametrize(
    ("file", "sentence"),
    [
        ("missing.txt", "missing.txt does not exist."),
        ("short.txt", "short.txt has 10 characters; it needs 2,000."),
    ],
)
def test_nothing_is_shown_or_saved_for_a_bad_file(page, file, sentence, only):
    saved, shown, said = page(file, only)
    assert (saved, shown, set(said.splitlines())) == ([], "", {sentence})


def test_nothing_is_shown_or_saved_for_a_file_that_was_only_named(page):
    saved, shown, said = page("polish.txt", only=[1, *range(3, 9)])
    assert (saved, shown) == ([], "")
    assert "Run All Cells" in said


def test_a_model_does_not_outlive_a_failed_training(page):
    saved, shown, said = page("good.txt", only=[1, *range(4, 9)], cell="gru", forget_bias=1)
    assert (saved, shown) == ([], "")
    assert said.splitlines()[-1].startswith("cell='gru' has no forget gate")


def test_an_older_encoding_is_found_or_can_be_named(page):
    assert (page("polish.txt")[2], page.names["text"]) == ("", GOOD)
    assert page("polish.txt", encoding="cp1250", forget_bias=3)[2] == ""
    assert page.names["text"] == GOOD
    assert page.names["model"].middle.b_h.value[2:4] == pytest.approx([3, 3], abs=0.01)

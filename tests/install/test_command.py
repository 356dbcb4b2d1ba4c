"""What the `unrolled` command writes, keeps, says and hands to JupyterLab."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from unrolled import __main__ as command
from unrolled.notebooks.launch import environment
from unrolled.notebooks.sources import pages


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Written where text is ASCII unless it is said to be otherwise, as with an old code page."""
    folder = tmp_path_factory.mktemp("command") / "new" / "mon été"
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    env["PYTHONIOENCODING"] = "ascii"
    subprocess.run([sys.executable, "-m", "unrolled", "notebooks", folder], env=env, check=True)
    return folder


def test_every_page_is_written_and_every_link_has_a_file(written, repository):
    targets = set()
    for page in pages(repository / "_toc.yml"):
        notebook = nbformat.read(written / f"{Path(page).name}.ipynb", as_version=4)
        nbformat.validate(notebook)
        prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        targets |= set(re.findall(r"\]\(<?([\w./-]+\.\w+)[#)>]", prose))
    assert "07-bptt.ipynb" in targets
    assert targets <= set(os.listdir(written))


def test_a_second_time_it_changes_no_file_and_names_the_edited(written, tmp_path, capsys):
    folder = shutil.copytree(written, tmp_path / "book")
    edited, ran = (nbformat.read(folder / f"{it}.ipynb", 4) for it in ("07-bptt", "ledger"))
    edited.cells[1].source += "\n# my note"
    cell = next(cell for cell in ran.cells if cell.cell_type == "code")
    cell.outputs = [nbformat.v4.new_output("stream", text="an output")]
    nbformat.write(edited, folder / "07-bptt.ipynb")
    nbformat.write(ran, folder / "ledger.ipynb")
    (folder / "review.ipynb").write_bytes(b"\xff not a notebook")
    (folder / "references.bib").write_bytes(b"mine")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    (folder / "index.ipynb").unlink()

    command.main(["notebooks", str(folder)])
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    report = capsys.readouterr().out
    assert re.findall(r"Kept your (\S+),", report) == ["07-bptt.ipynb", "review.ipynb"]
    assert "Wrote 1 notebook to" in report
    assert f"Kept {len(before) - 4} notebooks" in report


@pytest.mark.parametrize("name", ["notes", "notes/inside"])
def test_a_file_in_the_place_of_the_folder_is_named_and_kept(tmp_path, name):
    (tmp_path / "notes").write_bytes(b"mine")
    with pytest.raises(SystemExit, match=r"^Cannot write .*notes.*: .*ot a (folder|directory)\.$"):
        command.main(["notebooks", str(tmp_path / name)])
    assert (tmp_path / "notes").read_bytes() == b"mine"


@pytest.fixture
def calls(monkeypatch):
    calls = []
    monkeypatch.setattr(command, "notebooks", calls.append)
    monkeypatch.setattr(command, "launch", lambda *arguments: calls.append(arguments))
    return calls


@pytest.mark.parametrize(
    ("words", "folder", "options"),
    [
        ([], "unrolled-notebooks", []),
        (["--port", "9000"], "unrolled-notebooks", ["--port", "9000"]),
        (["a b", "--port", "9000", "-y"], "a b", ["--port", "9000", "-y"]),
    ],
)
def test_further_options_pass_on_to_jupyterlab(calls, words, folder, options):
    command.main(["lab", *words])
    assert calls == [Path(folder), (Path(folder), options)]


def test_the_sources_are_opened_as_they_stand_at_their_released_address(calls, repository):
    command.main(["lab", str(repository / "book")])
    assert calls == [(repository / "book", [])]
    variables = environment(repository / "book")
    assert variables["UNROLLED_LAB_ROOT"] == str(repository)
    assert variables["UNROLLED_LAB_URL"] == "/lab/tree/book"


def test_binder_runs_its_own_command_with_the_same_settings(repository, tmp_path):
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    start = [repository / ".binder/start", "env"]
    shown = subprocess.check_output(start, cwd=tmp_path, env=os.environ | path, text=True)
    wanted = {f"{name}={value}" for name, value in environment(repository / "book").items()}
    assert wanted <= set(shown.splitlines())

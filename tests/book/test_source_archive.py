"""The copy of the repository that the site carries."""

import subprocess
import sys
import tarfile
import zipfile
from types import SimpleNamespace

import pytest

from unrolled.site.download import SOURCE, pack_source


def contents(archive):
    with tarfile.open(archive) as tar:
        return {name.partition("/")[2] for name in tar.getnames()}


def test_it_holds_every_tracked_file_and_none_of_a_teachers_own(repository, tmp_path):
    pack_source(SimpleNamespace(srcdir=repository, outdir=tmp_path))
    listing = subprocess.run(["git", "ls-files"], cwd=repository, capture_output=True, text=True)
    tracked = {name for name in listing.stdout.splitlines() if (repository / name).exists()}
    assert tracked - contents(tmp_path / SOURCE) == set()

    with tarfile.open(tmp_path / SOURCE) as tar:
        tar.extractall(tmp_path / "unpacked", filter="data")
    (copy,) = (tmp_path / "unpacked").iterdir()
    (copy / "hw").mkdir()
    for name in ("hw/solutions.ipynb", "grades.csv", "book/diary.txt"):
        (copy / name).write_text("private")
    pack_source(SimpleNamespace(srcdir=copy, outdir=copy / "hw"))
    assert contents(copy / "hw" / SOURCE) == contents(tmp_path / SOURCE)


@pytest.mark.parametrize("page", ["index", "your-own-text", "for-teachers"])
def test_a_page_that_says_to_install_it_links_to_it(site, page):
    assert f'href="../{SOURCE}"' in (site / f"book/{page}.html").read_text("utf-8")


def test_pip_takes_it_as_the_pages_spell_it(site, tmp_path):
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--wheel-dir", tmp_path, f"./{SOURCE}[lab]"], cwd=site, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert "unrolled/_sources/book/07-bptt.md" in zipfile.ZipFile(wheel).namelist()

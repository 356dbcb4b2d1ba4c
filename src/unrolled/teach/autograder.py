"""autograder.zip: make it with Otter Generate, and read it back.

It carries the part of this package that sets and marks its problems. So Gradescope needs no
install of the book, and a homework is marked in the same way after an upgrade.
"""

import ast
import io
import json
import re
import shutil
import tempfile
import zlib
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

if TYPE_CHECKING:
    from unrolled.teach.notebooks import Question

PACKAGE = Path(__file__).resolve().parents[1]
MANIFEST, FORMAT = "homework.json", 1
# The packages that set and mark a problem, with those that `import unrolled` brings.
CARRIED = ("checks", "exercises", "data", "models", "nn", "training")
REQUIREMENTS = "numpy>=2.0\nmpmath>=1.3\n"
# On Gradescope, a student sees marks and feedback once the grades are published.
# There are no public tests, so their summary would tell a blank paper that all had passed.
CONFIG = {"show_hidden": True, "force_public_test_summary": False}
TEST = """from otter.test_files import test_case

from unrolled.teach.marking import mark

OK_FORMAT = False
name = "{question.name}"
PROBLEM = {question.key!r}
"""
CASE = """

@test_case(name="{name}", points={points}, hidden=True)
def test_{name}({name}):
    mark(PROBLEM, {part}, "{name}", {name})
"""


class Part(NamedTuple):
    name: str  # such as q1a
    question: str  # such as q1
    points: int
    problem: tuple[str, str, int]
    place: int


class Autograder:
    """A homework as it was set. `problems` has the `name`, `title` and `points` of each."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with ZipFile(path) as archive:
                manifest = json.loads(archive.read(f"files/{MANIFEST}"))
                if is_known := manifest["format"] == FORMAT:
                    self.problems: list[dict[str, Any]] = manifest["problems"]
                    self.parts = [it for p in self.problems for it in _parts(archive, p["name"])]
        except (FileNotFoundError, NotADirectoryError):
            raise ValueError(f"There is no {path}. `unrolled homework` makes one.") from None
        except (BadZipFile, zlib.error, LookupError, ValueError):
            raise ValueError(f"{path} is damaged, or is not from `unrolled homework`.") from None
        if not is_known:
            raise ValueError(f"{path} is from a later edition of the book. Upgrade to grade it.")

    def unpack(self, folder: Path) -> Path:
        """Give the folder from which its own copy of this package can be imported."""
        with ZipFile(self.path) as archive:
            archive.extractall(folder)
        return folder / "files"


def _parts(archive: ZipFile, question: str) -> list[Part]:
    text = archive.read(f"tests/{question}.py").decode()
    problem = ast.literal_eval(re.findall(r"(?m)^PROBLEM = (.*\))", text)[0])
    cases = enumerate(re.findall(r'name="(\w+)", points=(\d+)', text))
    return [Part(name, question, int(points), problem, k) for k, (name, points) in cases]


def _test_file(question: "Question") -> str:
    cases = (
        CASE.format(name=name, points=question.points, part=part)
        for part, name in enumerate(question.parts)
    )
    return TEST.format(question=question) + "".join(cases)


def autograder(questions: Sequence["Question"]) -> bytes:
    from otter.generate import main as generate

    listed = [
        {"name": q.name, "title": q.title, "points": q.points * len(q.parts)} for q in questions
    ]
    texts = {f"tests/{question.name}.py": _test_file(question) for question in questions}
    texts[MANIFEST] = json.dumps({"format": FORMAT, "problems": listed}, indent=1)
    texts |= {"requirements.txt": REQUIREMENTS, "otter_config.json": json.dumps(CONFIG)}
    modules = ["__init__", "_files", "_folders", "_require", "teach/__init__", "teach/marking"]
    modules += [f"chapters/{q.key[1]}/{it}" for q in questions for it in ("__init__", "problems")]
    carried = [PACKAGE / f"{module}.py" for module in [*modules, "chapters/__init__"]]
    for package in CARRIED:
        carried += [it for it in (PACKAGE / package).rglob("*") if it.suffix in (".py", ".css")]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("tests").mkdir()
        for name, text in texts.items():
            Path(name).write_text(text, encoding="utf-8")
        for path in carried:
            copy = "unrolled" / path.relative_to(PACKAGE)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
        generate(files=["unrolled", MANIFEST])
        return _undated(Path("autograder.zip"))


def _undated(archive: Path) -> bytes:
    """The same homework is then the same bytes."""
    data = io.BytesIO()
    with ZipFile(archive) as old, ZipFile(data, "w") as new:
        for name in sorted(old.namelist()):
            entry = ZipInfo(name)
            entry.external_attr = 0o100755 << 16  # a file that may be read and run
            new.writestr(entry, old.read(name), ZIP_DEFLATED)
    return data.getvalue()

"""Which files the page's Python has, and the scripts that carry them there.

A page opened from disk may load a classic script and nothing else. So a pack of files is one gzip
stream, in base64, cut into scripts. The stream is a line of JSON, which gives each file's path and
size, and then the files.
"""

import base64
import gzip
import io
import json
import re
from collections.abc import Callable, Iterable
from importlib.metadata import distribution, version
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from unrolled.site.python import tools
from unrolled.site.python.cache import cached, digest
from unrolled.site.python.tools import HERE, Files

PACKAGE = HERE.parents[1]
PIECE = 2**19  # characters in a script, which a phone parses without a pause
LIBRARIES = {"formula": ("mpmath", "latex2mathml"), "code": ("sympy", "tqdm")}

UNUSED = re.compile(
    r"(^|/)(tests|benchmarks|__pycache__|_examples|_pyinstaller|f2py|include)/|conftest\.py$"
    r"|\.dist-info/(?!METADATA)|^\.\./|(?<!_multiarray)_tests\.|_simd\.|\.(pyi|pxd|a|rst|md)$"
    r"|sympy/(categories|crypto|diffgeom|holonomic|liealgebras|stats|parsing/\w+)/"
    r"|sympy/physics/(?!units/)\w+/"
)
UNUSED_STANDARD = re.compile(
    r"(_pyrepl|dbm|wsgiref|xmlrpc|pydoc_data)/|(_pydecimal|imaplib|mailbox|smtplib|poplib)\.py"
    r"|encodings/(?!cp437|cp1252)(cp\d|mac_|iso|euc|koi|big5|gb|shift)"
)
NUMPY_FOR_CODE = re.compile(r"numpy/(fft|polynomial|testing)/|_multiarray_tests")
OURS_UNUSED = re.compile(r"unrolled/(site|reference|teach|_sources)/|/\.partial/")
OURS_FOR_CODE = re.compile(r"figures?(/|\.)|widget\.|\.json$|(?<!equation)\.css$")

Packs = dict[str, Files]  # by need: "formula" or "code"


def runtime() -> Packs:
    """Pyodide itself, at the top of the pack and not in Python's file system."""
    folder = tools.node_modules() / "pyodide"
    standard = unzipped(folder / "python_stdlib.zip", UNUSED_STANDARD)
    archive = io.BytesIO()
    with ZipFile(archive, "w") as stored:  # the pack is compressed as a whole
        for path, data in tools.compiled(standard).items():
            stored.writestr(ZipInfo(path), data)
    files = {name: (folder / name).read_bytes() for name in ("pyodide.asm.wasm", "pyodide.asm.mjs")}
    lock = json.loads((folder / "pyodide-lock.json").read_bytes()) | {"packages": {}}
    files["pyodide-lock.json"] = json.dumps(lock).encode()
    return {"formula": files | {"python_stdlib.zip": archive.getvalue()}}


def libraries() -> Packs:
    """NumPy's wheel, and the pure Python packages as the building Python has them."""
    packs = parted(tools.compiled(unzipped(tools.numpy_wheel(), UNUSED)), NUMPY_FOR_CODE)
    for need, names in LIBRARIES.items():
        paths = [path for name in names for path in distribution(name).files or ()]
        used = {str(path): path.read_binary() for path in paths if not UNUSED.search(str(path))}
        packs[need] |= tools.compiled(used)
    return packs


def our_sources() -> Files:
    paths = {path.relative_to(PACKAGE.parent).as_posix(): path for path in PACKAGE.rglob("*")}
    return {
        name: path.read_bytes()
        for name, path in sorted(paths.items())
        if path.suffix in (".py", ".json", ".css") and not OURS_UNUSED.search(name)
    }


def unzipped(archive: Path, unused: re.Pattern[str]) -> Files:
    with ZipFile(archive) as opened:
        names = [name for name in opened.namelist() if not name.endswith("/")]
        return {name: opened.read(name) for name in names if not unused.search(name)}


def parted(files: Files, for_code: re.Pattern[str]) -> Packs:
    packs: Packs = {"formula": {}, "code": {}}
    for path, data in files.items():
        packs["code" if for_code.search(path) else "formula"][path] = data
    return packs


def write(folder: Path, name: str, packs: Packs) -> None:
    """Write each pack's scripts. A name changes with its contents, so no browser mixes editions."""
    for need, files in packs.items():
        index = json.dumps([[path, len(data)] for path, data in files.items()]).encode()
        packed = gzip.compress(b"".join([index, b"\n", *files.values()]), 6, mtime=0)
        text, stem = base64.b64encode(packed).decode(), f"{need}-{name}-{digest([packed])}"
        for number, start in enumerate(range(0, len(text), PIECE)):
            script = f'document.currentScript.gives = "{text[start : start + PIECE]}";\n'
            (folder / f"{stem}-{number:02}.js").write_text(script, encoding="ascii")


def every() -> dict[str, Path]:
    """The cached folder of each group's scripts. The caller holds the lock."""
    recipe = [(HERE / name).read_bytes() for name in ("downloads.py", "tools.py", "compile.mjs")]
    recipe.append((tools.node_modules() / "pyodide" / "package.json").read_bytes())

    def group(name: str, inputs: Iterable[bytes | str], make: Callable[[], Packs]) -> Path:
        return cached(tools.home(), name, [*recipe, *inputs], lambda to: write(to, name, make()))

    versions = [version(name) for names in LIBRARIES.values() for name in names]
    ours = our_sources()
    return {
        "runtime": group("runtime", [], runtime),
        "libraries": group("libraries", [tools.numpy_wheel().name, *versions], libraries),
        # With its source, which an exercise's stub is cut from, and which `modules` looks for.
        "unrolled": group(
            "unrolled",
            [*ours, *ours.values()],
            lambda: parted(tools.compiled(ours, keep_source=True), OURS_FOR_CODE),
        ),
    }

"""Find the chapters' modules by their file names, so that nothing has to list them."""

import re
from pathlib import Path

CHAPTERS = Path(__file__).parent / "chapters"


def folder_name(page: str) -> str:
    """The folder of a page: lstm_gru for book/11-lstm-gru."""
    return re.sub(r"^\d+-", "", page.rpartition("/")[2]).replace("-", "_")


def modules(pattern: str) -> dict[str, Path]:
    """Each file of a chapter that matches a pattern such as "*equations.py", by module name."""
    return {
        ".".join(["unrolled.chapters", *path.relative_to(CHAPTERS).with_suffix("").parts]): path
        for path in sorted(CHAPTERS.glob(f"*/{pattern}"))
    }

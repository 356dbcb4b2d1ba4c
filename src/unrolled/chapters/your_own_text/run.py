"""What the notebook has made so far, and from which file.

An error does not reliably stop Run All: JupyterLab may send the later cells after it, and they
would find the variables of an earlier run. So each cell asks first. Nothing is raised, because
Run All scrolls to the last cell, and only a cell that runs can say there what went wrong.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

NOT_YET = "There is no {} for this file yet; choose Run ▸ Run All Cells."


class Run:
    """A chain of results, each made from the one before. `source()` says which file is meant."""

    def __init__(self, source: Callable[[], object]) -> None:
        self._source = source
        self._made: dict[str, object] = {}  # each result's source, in the order of making
        self._error = ""
        self._warnings: list[str] = []

    @contextmanager
    def making(self, result: str) -> Iterator[None]:
        """Forget this result and all later ones. It counts again if the block succeeds."""
        while result in self._made:
            self._made.popitem()
        self._error = ""
        try:
            yield
        except (ValueError, OSError) as error:  # how the library refuses bad input
            self._error = str(error)
            _say(self._error)
        else:
            self._made[result] = self._source()

    def has(self, result: str, *, quiet: bool = False) -> bool:
        """Whether the result was made from the file now named. If not, say why unless `quiet`."""
        ready = result in self._made and self._made[result] == self._source()
        if not (ready or quiet):
            _say(self._error or NOT_YET.format(result))
        return ready

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Make the "text", and show any warning about it without Python's file name and line."""
        with warnings.catch_warnings(record=True) as caught, self.making("text"):
            warnings.simplefilter("always", UserWarning)
            yield
        self._warnings = [] if self._error else [str(warning.message) for warning in caught]
        self.show_warnings()

    def show_warnings(self) -> None:
        """Show the warnings about the text."""
        for warning in self._warnings:
            _say(f"Warning: {warning}")


def _say(sentence: str) -> None:
    """JupyterLab shows stderr as plain text on red, and a build of the site fails on it."""
    print(sentence, file=sys.stderr, flush=True)

"""Mark a paper without running it: read its answers, and hand them to the homework's own marker.

That marker is the one in autograder.zip, so a homework is marked as it was set after any upgrade.
"""

import json
import os
import re
import sys
import threading
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from subprocess import PIPE

from unrolled.teach.answers import Answer, answers
from unrolled.teach.autograder import Autograder, Part
from unrolled.teach.grades import UNREADABLE, Grade, Remark, not_graded
from unrolled.teach.processes import Process, Processes, stop
from unrolled.teach.submissions import Cell

SCRIPT = Path(__file__).with_name("marker_process.py")
# Python makes a list of another length from these, than was meant: 2,25 and [1 -2].
_DECIMAL_COMMA = re.compile(r"^[^\[]*\d,\d|\d,\d.*(, |;)|(, |;).*\d,\d", re.DOTALL)
_NO_COMMA = re.compile(r"[\d)] +[-+][\d.]")


class Marker:
    """Each thread that calls `grade` gets a process of its own."""

    def __init__(
        self, autograder: Autograder, folder: Path, seconds: float, processes: Processes
    ) -> None:
        self._autograder, self._seconds, self._processes = autograder, seconds, processes
        # With -P, no module is imported from the folder that the teacher is in.
        self._command = [sys.executable, "-P", SCRIPT, autograder.unpack(folder), str(seconds)]
        self._own, self._reading = threading.local(), threading.Lock()
        self._mark = cache(self._ask)  # much of a class gives the same answer

    def grade(self, cells: list[Cell]) -> Grade:
        parts = self._autograder.parts
        # Python's warnings and its parser are not safe to share between threads.
        with self._reading, warnings.catch_warnings(action="ignore"):
            found = answers(cells, [part.name for part in parts])
        if not found:
            return not_graded("The file has none of this homework's answers.")
        grade = Grade({part.question: 0 for part in parts}, [])
        for part in parts:
            if remark := self._remark(part, found[part.name]):
                grade.remarks.append(remark)
            else:
                grade.scores[part.question] += part.points
        return grade

    def _remark(self, part: Part, answer: Answer) -> Remark | None:
        doubt = answer.doubt
        if not doubt:
            remark = self._mark(part, json.dumps(answer.value))
            if remark is None:
                return None
            if remark.kind == UNREADABLE:
                doubt = remark.sentence
            elif remark.kind == "shape" and _may_be_misread(answer):
                doubt = "Its commas and spaces can be read in two ways."
            else:
                return remark
        written = " ".join(answer.written.split())
        shown = written if len(written) <= 200 else f"{written[:200]}…"
        return Remark(part.name, UNREADABLE, f"{doubt} The paper has: {shown}")

    def _ask(self, part: Part, answer: str) -> Remark | None:
        process = self._own.process = getattr(self._own, "process", None) or self._start()
        assert process.stdin and process.stdout
        request = json.dumps([part.problem, part.place, part.name, json.loads(answer)])
        with suppress(OSError, ValueError):  # the process has ended
            process.stdin.write(f"{request}\n".encode())
            process.stdin.flush()
            fault = json.loads(process.stdout.readline())
            if not fault:
                return None
            if remark := Remark.read(fault):
                return remark
        stop(process)
        self._own.process = None
        return Remark(part.name, UNREADABLE, f"The checker failed or took {self._seconds:g} s.")

    def _start(self) -> Process:
        process = self._processes.start(self._command, os.environ, stdin=PIPE, stdout=PIPE)
        if not (process.stdout and process.stdout.readline()):
            raise ValueError(f"The marker in {self._autograder.path} does not start.")
        return process


def _may_be_misread(answer: Answer) -> bool:
    found = _DECIMAL_COMMA.search(answer.written[:500]) or _NO_COMMA.search(answer.written)
    return bool(found) and not isinstance(answer.value, str)

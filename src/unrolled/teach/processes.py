"""The processes that grading starts, none of which may outlive it."""

import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import psutil

Process = subprocess.Popen[bytes]


def stop(process: Process) -> None:
    """Otter's kernel has a session of its own, so a signal to the group would miss it."""
    if process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        process.kill()
    process.wait()


class Processes:
    """Any thread may start one, until `close` ends them all."""

    def __init__(self) -> None:
        self._started: list[Process] = []
        self._lock = threading.Lock()
        self._closed = False

    def start(
        self, command: Sequence[Any], environment: Mapping[str, str], **options: Any
    ) -> Process:
        with self._lock:
            if self._closed:
                raise InterruptedError("Grading has stopped.")
            env = {**environment, "OPENBLAS_NUM_THREADS": "1"}
            process = subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL, **options)
            self._started.append(process)
            return process

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._started:
            stop(process)

"""A plot of the loss that is redrawn while the model trains."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from IPython.display import DisplayHandle

from unrolled.figures import Plot, color
from unrolled.training import History

POINTS = 100  # on a line, however long the run
REST = 6  # train for this many times as long as the last drawing took, before drawing again


class LiveLoss:
    """A `callback` for training, which keeps one plot up to date in the cell's output."""

    def __init__(self, cell: str, steps: int, bigram_loss: float) -> None:
        self.cell, self.steps, self.bigram_loss = cell, steps, bigram_loss
        self._output = DisplayHandle()
        self._shown, self._due = False, 0.0

    def __call__(self, history: History) -> None:
        if time.monotonic() >= self._due:
            self.draw(history)

    def draw(self, history: History) -> None:
        """Show the run so far."""
        began = time.monotonic()
        with _uninterrupted():
            (self._output.update if self._shown else self._output.display)(self.plot(history))
            self._shown = True
        now = time.monotonic()
        self._due = now + REST * (now - began)

    def plot(self, history: History) -> Plot:
        """The training loss, averaged over stretches of updates, and the held-out loss."""
        state = "Interrupted" if history.stopped == "interrupted" else "One run,"
        with Plot(
            caption=f"{state} after {history.steps:,} of {self.steps:,} updates. Below the "
            "dashed line, the network predicts the held-out text better than a bigram table does.",
            alt="Training and held-out loss by update, and a level line for the bigram table.",
        ) as plot:
            ax = plot.panel(xlabel="updates", ylabel="loss (nats a character)")
            ax.set_xlim(0, max(1, history.steps if history.stopped else self.steps))
            ax.axhline(self.bigram_loss, color=color("ngram"), linestyle="--", label="bigram")
            if history.loss:
                ax.plot(
                    *_thinned(dict(enumerate(history.loss, 1))),
                    color=color("muted"),
                    label="training",
                )
            if history.validation:
                ax.plot(
                    *_thinned(history.validation), ".-", color=color(self.cell), label="held out"
                )
        return plot


def _thinned(losses: dict[int, float]) -> np.ndarray:
    """Two rows, steps and losses, with neighbours averaged to leave at most `POINTS`."""
    parts = np.array_split(np.array(list(losses.items())), min(POINTS, len(losses)))
    return np.array([part.mean(axis=0) for part in parts]).T


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold an interrupt until the block ends.

    Matplotlib and IPython can swallow one or turn it into another error, and then training would
    not stop, or would stop without returning its model.
    """
    if threading.current_thread() is not threading.main_thread():  # signals never come here
        yield
        return
    held = []
    usual = signal.signal(signal.SIGINT, lambda *_: held.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if held:
        raise KeyboardInterrupt

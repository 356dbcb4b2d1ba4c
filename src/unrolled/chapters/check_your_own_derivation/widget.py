"""Check a derivation from any course."""

from unrolled.chapters.check_your_own_derivation import examples
from unrolled.checks.notation.source import LONGEST
from unrolled.widgets.base import Preset
from unrolled.widgets.python_widget import PythonWidget
from unrolled.widgets.traits import Text


class Checker(PythonWidget):
    """Check a gradient against a forward pass of your own. Its three settings are those texts."""

    description = (
        "Three boxes take a forward pass, its shapes and a gradient. Check says whether the "
        "gradient is right and, if not, shows an example on which it fails."
    )
    python = "unrolled.chapters.check_your_own_derivation.marking"

    forward = Text(examples.DENSE["forward"], longest=LONGEST)
    shapes = Text(examples.DENSE["shapes"], longest=LONGEST)
    gradient = Text(examples.DENSE["gradient"], longest=LONGEST)

    presets = {
        "dense": Preset("Dense layer", **examples.DENSE),
        "softmax": Preset("Softmax", **examples.SOFTMAX),
        "rnn": Preset("RNN", **examples.RNN),
        "lstm": Preset("LSTM step", **examples.LSTM),
        "attention": Preset("Attention", **examples.ATTENTION),
        "lookup": Preset("Lookup", **examples.LOOKUP),
        "batch": Preset("Batch", **examples.BATCH),
        "empty": Preset("Empty boxes", forward="", shapes="", gradient=""),
    }

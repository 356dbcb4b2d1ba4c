"""The size of a product of Jacobians, against the number of steps that it spans."""

import numpy as np

from unrolled.nn import orthogonal
from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Data, Flag, OneOf, Real, Whole

UNITS, LONGEST = 8, 512

_rng = np.random.default_rng(0)
_random = _rng.standard_normal((UNITS, UNITS))
MATRICES = {
    "random": _random / np.linalg.norm(_random, 2),
    "orthogonal": orthogonal(UNITS, _rng),
    "halves": np.full((4, 4), 0.5),
}
NOISE = _rng.standard_normal((LONGEST, UNITS))

# A bias that holds the state where the two units have slopes of 1 and 0.1.
_radius_zero, _held = np.array([[1.5, -1.5], [1.5, -1.5]]), np.sqrt([0, 0.9])
_bias = np.arctanh(_held) - _radius_zero @ _held
_exact = {"more": True, "scale": 1, "input_strength": 0, "steps": 20}


class JacobianDecay(Widget):
    """h_t = activation(scale · W h_{t-1} + input_strength · noise_t + bias), for `steps` steps.

    W is the chosen `matrix`. The random and the orthogonal one have a spectral norm of 1.
    `entries`, `start` and `bias` belong to the editable 2×2; the others start from zero with no
    bias. `more` shows every control.
    """

    description = (
        "A chart follows a gradient back through a running recurrent network. It is multiplied by "
        "one Jacobian at every step, so its size falls or rises roughly as a straight line on a "
        "log axis."
    )

    scale = Real(0.9, low=0.1, high=8)
    steps = Whole(50, low=2, high=LONGEST)
    more = Flag(False)
    input_strength = Real(0.3, low=0, high=4)
    activation = OneOf("tanh", ["tanh", "sigmoid", "none"])
    matrix = OneOf("orthogonal", [*MATRICES, "editable"])
    entries = Real([[0.9, 4], [0, 0.9]], low=-5, high=5)
    start = Real([0, 0], low=-1, high=1)
    bias = Real([0, 0], low=-5, high=5)
    fixed = Data({"matrices": MATRICES, "noise": NOISE}, floats="float64")

    presets = {
        "exploding": Preset("Exploding", scale=4),
        "long": Preset("512 steps", matrix="random", scale=0.3, steps=LONGEST, more=True),
        "saturated": Preset(
            "Saturated",
            **_exact | {"scale": 2},
            matrix="editable",
            entries=np.eye(2),
            start=[0.5, 0.5],
        ),
        "halves": Preset("All 0.5", **_exact, matrix="halves"),
        "transient": Preset("Up, then down", **_exact | {"steps": 80}, matrix="editable"),
        "radius-zero": Preset(
            "Radius 0", **_exact, matrix="editable", entries=_radius_zero, start=_held, bias=_bias
        ),
        "orthogonal": Preset("Level", **_exact | {"steps": 50}, activation="none"),
    }

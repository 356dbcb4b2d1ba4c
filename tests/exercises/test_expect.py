import re

import numpy as np
import pytest

from unrolled import CheckFailed
from unrolled.exercises.expect import expect


@pytest.mark.parametrize(
    ("yours", "right", "says"),
    [
        (-np.inf, -400, "should be -400, but yours is -inf."),
        ([1, np.nan], [1, 2], "should be 2 at [1], but yours is nan."),
        ([2, 2], 2, "should be one number, but yours has shape (2,)."),
        (2, [2, 2], "should have shape (2,), but yours has shape ()."),
        (None, 2, "is None."),
        ("two", 2, "should be made of numbers"),
    ],
)
def test_a_difference_is_put_in_words(yours, right, says):
    with pytest.raises(CheckFailed, match=re.escape(f"The loss {says}")):
        expect("The loss", yours, right)


def test_round_off_and_a_wrapped_number_pass():
    expect("The loss", [1000.00001], 1000)

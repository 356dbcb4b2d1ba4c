"""An exercise holds the reader to what it forbids."""

import pytest

from unrolled.chapters.outer_product_gradient.exercises import with_a_loop


def test_the_loop_may_not_be_left_to_numpy():
    with pytest.raises(AssertionError, match=r"np\.add\.at"):
        with_a_loop.run(with_a_loop.answer.replace("gradient[i] += g", "np.add.at(gradient, i, g)"))

"""An exercise holds the reader to what it forbids."""

import pytest

from unrolled.chapters.scheduled_sampling.exercises import coin_without_memory


def test_the_fed_tokens_may_not_be_taken_from_the_model():
    with pytest.raises(AssertionError, match=r"without model\.run"):
        coin_without_memory.check(lambda model, *rest: model.run(*rest)[1])

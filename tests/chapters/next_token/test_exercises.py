import pytest

from unrolled.chapters.next_token.exercises import bigram_table
from unrolled.checks.verdict import Passed

SINGLES = "smooth(np.bincount(ids, minlength=V), 1 / V)"


@pytest.mark.parametrize("singles", ["np.bincount(ids) / len(ids)", "smooth(N.sum(axis=0), 1 / V)"])
def test_any_fair_count_of_the_single_characters_passes(singles):
    assert SINGLES in bigram_table.answer
    assert isinstance(bigram_table.run(bigram_table.answer.replace(SINGLES, singles)), Passed)


@pytest.mark.parametrize(
    ("right", "slip"),
    [
        (SINGLES, "1 / V"),
        ("(N > 0).sum(axis=-1, keepdims=True)", "V"),
        ("keepdims=True) + m)", "keepdims=True))"),
        ("np.add.at(N, (ids[:-1], ids[1:]), 1)", "N[ids[:-1], ids[1:]] += 1"),
        ("p[new[:-1], new[1:]]", "p[ids[:-1], ids[1:]]"),
    ],
)
def test_the_made_up_text_shows_a_slip(right, slip):
    with pytest.raises(AssertionError):
        bigram_table.run(bigram_table.answer.replace(right, slip))

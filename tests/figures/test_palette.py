from itertools import combinations

import pytest
from coloraide import Color

from unrolled.figures import color
from unrolled.figures.palette import DARK, LIGHT

ROLES = ["input", "state", "gradient", "truth", "own", "weight"]
MODELS = ["ngram", "window", "rnn", "lstm", "gru", "cnn", "transformer"]
both_themes = pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])


@both_themes
def test_every_token_has_a_colour_of_its_own(theme):
    assert set(theme) == {"ink", "muted", "line", "paper", "panel", *ROLES, *MODELS}
    assert len(set(theme.values())) == len(theme)  # a plot finds a token by its value


@both_themes
@pytest.mark.parametrize("ground", ["paper", "panel"])
def test_every_colour_is_legible_as_text(theme, ground):
    for name in ["ink", "muted", *ROLES, *MODELS]:
        assert Color(theme[name]).contrast(theme[ground], method="wcag21") >= 4.5, name


@both_themes
@pytest.mark.parametrize("vision", [None, "protan", "deutan", "tritan"])
def test_colour_blind_readers_can_tell_them_apart(theme, vision):
    def seen(name):
        return Color(theme[name]).filter(vision).clip() if vision else Color(theme[name])

    for a, b in [*combinations(ROLES, 2), *combinations(MODELS, 2)]:
        assert seen(a).delta_e(seen(b), method="2000") >= 10, (a, b)


def test_an_unknown_colour_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"no colour 'red'.*gradient"):
        color("red")

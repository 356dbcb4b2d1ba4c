"""Beam, and the model that it runs in the page, held to the library."""

import pytest
from numpy.testing import assert_allclose

from unrolled.chapters.seq2seq.stored import for_page, stored_model
from unrolled.models.pronouncing import search
from unrolled.widgets import Alignment, Beam


@pytest.mark.parametrize("attention", [False, True])
def test_beam_matches_the_library(show, attention):
    model = stored_model(attention)
    view = show(Beam(model=for_page(model)))
    for typed, word, width in [
        ("exist", "exist", 3),
        ("x", "x", 1),
        ("<b>Café 2", "bcafe", 2),
        ("uncharacteristically", "uncharacteristically", 8),
    ]:
        shown = view.compute(word=typed, width=width)
        assert shown["letters"] == word
        for drawn, candidates in zip(shown["drawn"], search(model, word, width), strict=True):
            ids, scores = zip(*candidates[: width + 2], strict=True)
            assert tuple(tuple(each["ids"]) for each in drawn) == ids
            assert_allclose([each["score"] for each in drawn], scores, atol=1e-9)
    assert view.compute(word="123") == {"letters": "", "drawn": []}


@pytest.mark.parametrize("cls", [Beam, Alignment])
def test_what_the_model_cannot_read_is_named(show, cls):
    view = show(cls(word="Exist"))
    said = view.root.get_by_role("status")
    assert "cannot use" not in said.text_content()
    for word, note in [
        ("r2d2", "cannot use “2”, and reads rd."),
        ("it’s a café", "cannot use “'”, a space and “é”, and reads itsacafe."),
        ("12", "cannot use “1” and “2”. Type a word."),
    ]:
        view.set(word=word)
        assert note in said.text_content()


@pytest.mark.parametrize("preset", ["greedy", "first-step"])
def test_a_link_about_exist_shows_it_and_offers_the_readers_word_back(show, preset):
    view = show(Beam())
    view.root.get_by_role("textbox").fill("knight")
    link = f'<a href="#Beam.{preset}">exist</a>'
    view.page.evaluate("link => document.body.insertAdjacentHTML('afterbegin', link)", link)
    view.page.get_by_role("link").click()
    assert view.settings()["word"] == "exist"
    view.root.get_by_role("button", name="Back to your text").click()
    assert view.settings()["word"] == "knight"

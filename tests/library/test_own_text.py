"""Texts in many scripts, from the file to a reloaded model, and texts that are large."""

import os
import subprocess
import sys
import tracemalloc
import unicodedata

import numpy as np
import pytest

import unrolled as ur
from unrolled.data import Vocabulary
from unrolled.models import LanguageModel

SCRIPTS = {
    "Greek": "Η γάτα κάθεται στο χαλί, ώσπου νυχτώνει.\n",
    "Hindi": "बिल्ली दरवाज़े के पास बैठी है।\n",
    "Arabic": "جَلَسَتِ القِطَّةُ على السجادة، أليس كذلك؟\n",
    "Korean": "고양이가 방석 위에 앉아 있다.\n",
    "Chinese": "".join(map(chr, range(0x4E00, 0x4E00 + 3000))) + "。\n",
    "emoji": "👩\u200d👩\u200d👧 🇬🇷 👍🏽 ❤\ufe0f 𠮷\n",
}
WINDOWS = [
    "é",
    "¿Qué?",
    "“Hi,” he said. “It’s £5 – or €6…”\n" * 5,
    "« Où ça ? » — « Là. »\n" * 5,
    "Hyvää päivää, älä lähde yöllä.\n" * 5,
    "Straße 12\nKöln",
]


def untrained(text):
    return LanguageModel(Vocabulary.of_characters(text), ur.RNN(2, 3, seed=0), seed=0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("script", SCRIPTS)
def test_any_script_from_file_to_reloaded_model(tmp_path, script, encoding):
    line = unicodedata.normalize("NFC", SCRIPTS[script])
    (tmp_path / "κείμενο").write_text(
        unicodedata.normalize("NFD", line * 3), encoding, None, "\r\n"
    )
    text = ur.read_text(tmp_path / "κείμενο")
    assert text == line * 3
    model = ur.train_language_model(text, hidden=8, steps=3, window=8, batch=2)
    model.save(tmp_path / "模型")
    prompt = unicodedata.normalize("NFD", line[:9]) + "\r\n"
    sample = ur.load_model(tmp_path / "模型").sample(prompt, 9, seed=0)
    assert sample == model.sample(line[:9] + "\n", 9, seed=0)
    assert sample[:10] == line[:9] + "\n"
    assert ur.gradient_reach(model, text, length=8, windows=2)[1] > 0


@pytest.mark.parametrize("text", WINDOWS)
def test_short_western_texts(tmp_path, text):
    (tmp_path / "a").write_text(text, "utf-8")
    (tmp_path / "b").write_text(text, "cp1252")
    assert ur.read_text(tmp_path / "a") == ur.read_text(tmp_path / "b", "cp1252") == text


@pytest.mark.parametrize(
    "content",
    [
        "é".encode("cp1252"),
        ("♩♪♫♬" * 40).encode("utf-16")[:-1],
        b"\xef\xbb\xbfA byte-order mark, and then Windows-1252: caf\xe9.\n",
    ],
    ids=["one byte", "cut-off UTF-16", "mixed"],
)
def test_a_broken_file_is_refused_and_not_garbled(tmp_path, content):
    (tmp_path / "novel").write_bytes(content)
    with pytest.raises(ValueError, match=r"novel .*encoding="):
        ur.read_text(tmp_path / "novel")


def test_the_locale_makes_no_difference(tmp_path):
    (tmp_path / "a").write_text("é字", "utf-8")
    code = (
        "import unrolled as ur; text = ur.read_text('a') * 50;"
        "ur.train_language_model(text, hidden=2, steps=0).save('b');"
        "print(*map(ord, ur.load_model('b').vocabulary.tokens))"
    )
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env)
    assert printed.split() == [b"233", b"23383"]


@pytest.mark.parametrize(
    ("text", "prompt", "read_as"),
    [
        ("é e и\u0301", "e\u0301", "é"),  # a stress mark elsewhere does not keep this é apart
        ("e\u0301", "é", "e\u0301"),
        ("e\u0301\n", "e\u0301\r\n", "e\u0301\n"),
        ("a\n", "a\ra\r\n", "a\na\n"),
        ("é\r\n", "e\u0301\r\n", "é\r\n"),
    ],
)
def test_a_prompt_is_spelt_as_the_models_text_was(text, prompt, read_as):
    assert untrained(text).sample(prompt, 0) == read_as


def test_an_unseen_character_is_named_even_if_it_is_invisible():
    with pytest.raises(ValueError, match=r"'è' \(U\+00E8\)"):
        untrained("eé").sample("e\u0300")
    with pytest.raises(ValueError, match=r"U\+200F"):
        untrained("ab").sample("a\u200fb")


def test_every_character_of_a_long_text_is_found():
    text = "a" * (2**20 - 1) + "字\0🙂\ud800"
    assert Vocabulary.of_characters(text, "b").tokens == tuple(sorted({*text, "b"}))


def test_too_many_different_characters():
    with pytest.raises(ValueError, match=r"30,000 different tokens.*30,001"):
        ur.train_language_model("".join(map(chr, range(0x20000, 0x20000 + 30_001))))


@pytest.mark.parametrize(
    "use",
    [
        lambda model, text: model.evaluate(text[:2100]),
        lambda model, text: model.sample(text[:300], 3, temperature=0),
        lambda model, text: ur.gradient_reach(model, text, length=2, windows=300),
    ],
    ids=["evaluate", "sample", "reach"],
)
def test_the_largest_vocabulary_takes_little_memory(use):
    text = "".join(map(chr, range(0x20000, 0x20000 + 30_000)))
    model = untrained(text)
    tracemalloc.start()
    try:
        use(model, text)
        assert tracemalloc.get_traced_memory()[1] < 64_000_000
    finally:
        tracemalloc.stop()


def test_scoring_in_parts_gives_the_loss_of_the_whole(monkeypatch):
    text = SCRIPTS["Greek"] * 7
    model = untrained(text)
    monkeypatch.setattr("unrolled.models.language_model.LOGITS", 5 * len(model.vocabulary))
    ids = model.vocabulary.encode(text)[np.newaxis]
    assert model.evaluate(text) == pytest.approx(model.loss((ids[:, :-1], ids[:, 1:]))[0])

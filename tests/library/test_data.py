import unicodedata

import numpy as np
import pytest

from unrolled import data

TEXTS = ["Le cœur a ses raisons, déjà connues à Noël.\n“Naïve café”, dit-elle.\n", "café\n"]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text, newline, encoding):
    for form in ["NFC"] if encoding == "cp1252" else ["NFC", "NFD"]:
        (tmp_path / "a").write_text(unicodedata.normalize(form, text), encoding, newline=newline)
        assert data.read_text(tmp_path / "a") == text


@pytest.mark.parametrize("text", ["吾輩は猫である。\n", "Привет, мир\n", "مرحبا\n", "é 🙂 ∑ ≤\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_other_scripts(tmp_path, text, encoding):
    (tmp_path / "a").write_text(text, encoding)
    assert data.read_text(tmp_path / "a") == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.4\n", "PDF"),
        (b"PK\x03\x04", "Word"),
        (bytes(range(256)), "binary"),
        (b"", "empty"),
        (b"\xef\xbb\xbf", "empty"),
    ],
)
def test_what_is_not_text_is_named(tmp_path, content, cause):
    (tmp_path / "novel").write_bytes(content)
    with pytest.raises(ValueError, match=f"novel is .*{cause}"):
        data.read_text(tmp_path / "novel")


def test_a_folder_a_missing_file_and_a_huge_one(tmp_path):
    with pytest.raises(IsADirectoryError, match="folder"):
        data.read_text(tmp_path)
    with pytest.raises(FileNotFoundError, match="novel does not exist"):
        data.read_text(tmp_path / "novel")
    with (tmp_path / "novel").open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(ValueError, match="100 MB"):
        data.read_text(tmp_path / "novel")


def test_vocabularies():
    characters = data.Vocabulary.of_characters("banana")
    assert characters.encode("nab").tolist() == [2, 0, 1]
    assert characters.encode("nab").dtype == np.uint8
    words = data.Vocabulary.of_words("to be or to be to", size=3)
    assert words.decode(words.encode("be or to")) == "be <unk> to"
    with pytest.raises(ValueError, match="30,000"):
        data.Vocabulary(map(str, range(30_001)))


def test_the_running_example_pads_to_two_by_four_by_three():
    words, E = data.running_example()
    ids, mask = data.pad([words.encode("I like cats"), words.encode("I like dogs today")])
    assert E[ids].shape == (2, 4, 3)
    assert E[ids][0, 2].tolist() == [-0.4, 0.8, 0.5]
    assert mask.sum(axis=1).tolist() == [3, 4]


def test_windows():
    inputs, targets = map(
        np.array,
        zip(*(next(data.random_windows(range(9), 4, 5, s)) for s in range(9)), strict=True),
    )
    assert (targets == inputs + 1).all()
    assert (inputs.min(), targets.max()) == (0, 8)
    streams = data.consecutive_windows(range(9), 2, 2)
    seen = [(x[:, 0].tolist(), fresh) for x, _, fresh in (next(streams) for _ in range(3))]
    assert seen == [([0, 4], True), ([2, 6], False), ([0, 4], True)]


def test_the_speeches_are_fixed_and_held_out_whole():
    parts = data.speeches()
    assert [len(part) for part in parts] == [1_358_233, 159_382, 161_834]
    assert len({speech for part in parts for speech in part.split("\n\n")}) == 43 + 5 + 5
    assert set(parts.validation + parts.test) <= set(parts.train)

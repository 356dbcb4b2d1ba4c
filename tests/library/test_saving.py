import errno
import hashlib
import json
import os
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import unrolled as ur
from unrolled import nn
from unrolled.data import Vocabulary
from unrolled.models import LanguageModel
from unrolled.nn.stateless import Stateless
from unrolled.training import Diverged

# Written when each format was new. Never write them again: readers hold files like these.
FORMAT_1, FORMAT_2 = (Path(__file__).with_name(f"format_{n}") for n in (1, 2))
TEXT = 'a "é"\n字🙂\\ a'
MIDDLES = {
    "rnn": lambda **k: nn.RNN(2, 3, orthogonal=True, **k),
    "lstm": lambda **k: nn.LSTM(2, 3, forget_bias=2, **k),
    "gru": lambda **k: nn.GRU(2, 3, **k),
    "gru-reset-after": lambda **k: nn.GRU(2, 3, reset_after=True, **k),
    "stateless": lambda **k: Stateless(2, 3, **k),
    "window": lambda **k: nn.FeedForwardWindow(2, 3, np.int64(4), **k),
    "cnn": lambda **k: nn.CausalCNN(2, 3, layers=3, kernel=4, **k),
    "cnn-of-one": lambda **k: nn.CausalCNN(2, 3, layers=1, kernel=1, **k),
    "transformer": lambda **k: nn.Transformer(4, layers=2, heads=2, window=3, **k),
    "mingru": lambda **k: nn.MinGRU(2, 3, **k),
}


def make(kind="lstm", dtype=np.float32, vocabulary=None):
    model = LanguageModel(vocabulary or Vocabulary.of_characters(TEXT), MIDDLES[kind](dtype=dtype))
    rng = np.random.default_rng(0)
    for p in model.parameters():
        p.value = np.asfortranarray(rng.normal(size=p.value.shape), dtype)
    return model


@pytest.fixture
def path(tmp_path):
    """A file that holds a model."""
    make().save(tmp_path / "novel")
    return tmp_path / "novel"


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", MIDDLES)
def test_every_model_comes_back_exactly(path, kind, dtype):
    model = make(kind, dtype)
    model.save(path)
    loaded = ur.load_model(path)
    assert type(loaded.middle) is type(model.middle)
    for mine, theirs in zip(loaded.parameters(), model.parameters(), strict=True):
        assert_array_equal(mine.value, theirs.value, strict=True)
    assert loaded.evaluate(TEXT) == pytest.approx(model.evaluate(TEXT), rel=1e-6)
    assert loaded.sample("a", 20, seed=0) == model.sample("a", 20, seed=0)
    assert os.listdir(path.parent) == ["novel"]


@pytest.mark.parametrize("words", [False, True])
def test_a_vocabulary_keeps_its_order_and_its_kind(path, words):
    make(vocabulary=Vocabulary("z\0\ud800a", words=words)).save(path)
    loaded = ur.load_model(path).vocabulary
    assert (loaded.tokens, loaded.words) == (tuple("z\0\ud800a"), words)


@pytest.mark.parametrize("kind", MIDDLES)
def test_a_file_of_each_format_still_predicts_what_it_did(kind):
    folder = FORMAT_2 if kind == "mingru" else FORMAT_1
    then = json.loads((folder / "logits.json").read_text("utf-8"))
    model = ur.load_model(folder / f"{kind}.safetensors")
    logits, _ = model.predict(model.vocabulary.encode(then["text"]))
    assert_allclose(logits, then["logits"][kind], atol=1e-4)


@pytest.mark.parametrize(("kind", "version"), [("gru", "1"), ("mingru", "2")])
def test_a_file_is_written_in_the_oldest_format_that_holds_it(path, kind, version):
    make(kind).save(path)
    with safe_open(path, "numpy") as file:
        assert file.metadata()["unrolled.format"] == version
    rewrite(path, version="2" if version == "1" else "1")
    with pytest.raises(ValueError, match="not that of its kind"):
        ur.load_model(path)


class Mine(nn.LSTM):
    pass


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        ("lstm", lambda m: setattr(m, "middle", Mine(2, 3)), "Mine, is not a kind that a file can"),
        ("lstm", lambda m: setattr(m, "__class__", type("My", (LanguageModel,), {})), "subclass"),
        ("lstm", lambda m: setattr(m, "extra", nn.Linear(1, 1)), "added"),
        ("lstm", lambda m: setattr(m, "output", nn.Linear(3, 8, dtype=float)), "replaced"),
        ("lstm", lambda m: setattr(m, "vocabulary", Vocabulary("ab")), "replaced"),
        ("cnn", lambda m: m.middle.steps.__setitem__(1, lambda a: (a, lambda g: g)), "replaced"),
        ("cnn", lambda m: m.middle.steps.reverse(), "replaced"),
        ("transformer", lambda m: setattr(m.output, "W_y", m.embedding.E), "tied"),
        ("lstm", lambda m: m.middle.W_h.value.fill(np.nan), "middle.W_h holds nan"),
    ],
)
def test_a_model_that_would_not_come_back_is_not_saved(path, kind, change, cause):
    before, model = path.read_bytes(), make(kind)
    change(model)
    with pytest.raises(ValueError, match=f"not saved to .*novel: .*{cause}"):
        model.save(path)
    assert path.read_bytes() == before


def test_tokens_too_long_for_a_header_are_refused(path):
    before = path.read_bytes()
    model = make(vocabulary=Vocabulary(["a", "字" * 15_000_000], words=True))  # 7 bytes each
    with pytest.raises(ValueError, match=r"not saved to .*novel: its tokens fill more than 90 MB"):
        model.save(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_save_that_fails_midway_leaves_the_earlier_model(path, monkeypatch, fault):
    def fail(_):
        raise fault

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(fault)):
        make("gru").save(path)
    assert (path.read_bytes(), os.listdir(path.parent)) == (before, ["novel"])


def test_training_that_diverges_leaves_an_earlier_saved_model_whole(path):
    before = path.read_bytes()
    with pytest.raises(Diverged, match=r"at step \d+.*Try a learning rate well below 1000"):
        ur.train_language_model(TEXT * 20, hidden=8, steps=40, learning_rate=1e3).save(path)
    assert path.read_bytes() == before
    assert ur.load_model(path).sample(seed=0, length=9) == make().sample(seed=0, length=9)


def test_places_that_cannot_take_or_give_a_model(tmp_path):
    (tmp_path / "novel.txt").write_text("Call me Ishmael.")
    with pytest.raises(FileExistsError, match=r"novel\.txt exists and is not a model"):
        make().save(tmp_path / "novel.txt")
    assert (tmp_path / "novel.txt").read_text() == "Call me Ishmael."
    for use in (make().save, ur.load_model):
        with pytest.raises(IsADirectoryError, match="is a folder"):
            use(tmp_path)
        with pytest.raises(FileNotFoundError, match="nowhere"):
            use(tmp_path / "nowhere" / "novel")


def test_saving_again_keeps_a_link_and_the_permissions(path):
    path.chmod(0o600)
    path.with_name("latest").symlink_to(path)
    make("gru").save(path.with_name("latest"))
    assert isinstance(ur.load_model(path).middle, nn.GRU)
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("content", [b"", b"Call me Ishmael.", b"PK\3\4" * 9, pickle.dumps({1: 2})])
def test_a_foreign_file(path, content):
    path.write_bytes(content)
    with pytest.raises(ValueError, match="novel is not a saved model"):
        ur.load_model(path)


@pytest.mark.parametrize("metadata", [None, {"format": "pt"}])
def test_another_programs_safetensors(path, metadata):
    save_file({"weight": np.ones(3, np.float16)}, path, metadata)
    with pytest.raises(ValueError, match=r"novel is a safetensors file, but model\.save did not"):
        ur.load_model(path)


@pytest.mark.parametrize("metadata", [None, {"format": "pt"}, {"note": '"unrolled.format":"1"'}])
@pytest.mark.parametrize("kept", [None, -1], ids=["whole", "cut off"])
def test_another_programs_safetensors_is_replaced_only_if_asked(path, metadata, kept):
    save_file({"unrolled.model": np.ones(3)}, path, metadata)
    path.write_bytes(before := path.read_bytes()[:kept])
    with pytest.raises(FileExistsError, match=r"novel is .* did not write.*overwrite=True"):
        make().save(path)
    assert path.read_bytes() == before
    make("gru").save(path, overwrite=True)
    assert isinstance(ur.load_model(path).middle, nn.GRU)


def test_a_text_is_not_replaced_even_if_asked(path):
    path.write_text("Call me Ishmael.")
    with pytest.raises(FileExistsError, match="is not a model"):
        make().save(path, overwrite=True)
    assert path.read_text() == "Call me Ishmael."


@pytest.mark.parametrize("kept", [0, 60, -1])
def test_a_model_that_was_cut_off_can_be_saved_again(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    make("gru").save(path)
    assert isinstance(ur.load_model(path).middle, nn.GRU)


def test_a_file_cut_off_anywhere(path):
    whole = path.read_bytes()
    for length in [*range(9, len(whole), 29), len(whole) - 1]:
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="novel is cut off"):
            ur.load_model(path)


def test_a_bit_flipped_anywhere(path):
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        with pytest.raises(ValueError, match=r"novel (is|was) "):
            ur.load_model(path)


def rewrite(path, version="1", description=None, settings=None, **entries):
    """Change a file's claims and mend its checksum, by the recipe in docs/reader/library.md."""
    with safe_open(path, "numpy") as file:
        plan = json.loads(file.metadata()["unrolled.model"]) | entries
    plan["settings"] |= settings or {}
    description = description or json.dumps(plan)
    tensors = {name: tensor.copy() for name, tensor in load_file(path).items()}
    content = description.encode() + b"".join(tensors[name].tobytes() for name in sorted(tensors))
    metadata = {
        "format": version,
        "model": description,
        "sha256": hashlib.sha256(content).hexdigest(),
    }
    save_file(tensors, path, {f"unrolled.{key}": value for key, value in metadata.items()})


def test_the_documented_checksum_is_accepted_and_a_newer_format_is_not(path):
    rewrite(path, tokens=list("12345678"))
    assert ur.load_model(path).vocabulary.tokens == tuple("12345678")
    rewrite(path, version="3", description="anything")
    with pytest.raises(ValueError, match=r"novel is in format 3.*install a newer one"):
        ur.load_model(path)


@pytest.mark.parametrize(
    ("kind", "claim", "cause"),
    [
        ("lstm", {"settings": {"hidden": 3000}}, "tensors"),
        ("lstm", {"settings": {"hidden": 10**30}}, "tensors"),
        ("cnn", {"settings": {"layers": 10**12}}, "tensors"),
        ("cnn", {"settings": {"layers": 2}}, "tensors"),
        ("transformer", {"settings": {"window": 10**9}}, "tensors"),
        ("gru", {"settings": {"reset_after": True}}, "tensors"),
        ("lstm", {"kind": "rnn"}, "tensors"),
        ("lstm", {"dtype": "float64"}, "tensors"),
        ("lstm", {"tokens": ["a"]}, "tensors"),
        ("lstm", {"tokens": ["a"] * 8}, "more than once"),
        ("lstm", {"tokens": [[]] * 8}, "strings"),
        ("lstm", {"settings": {"hidden": 3.0}}, "settings"),
        ("lstm", {"settings": {"seed": 1}}, "settings"),
        ("lstm", {"settings": {"hidden": 0}}, "below 1"),
        ("lstm", {"kind": "mamba"}, "kind"),
        ("lstm", {"dtype": "int8"}, "dtype"),
        ("lstm", {"description": "[]"}, "description"),
        ("lstm", {"description": "[" * 5000}, "not JSON"),
        ("lstm", {"version": "one"}, "version"),
    ],
)
def test_a_false_claim_is_refused_before_anything_is_built(path, kind, claim, cause):
    make(kind).save(path)
    rewrite(path, **claim)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"novel was damaged or changed.*{cause}"):
            ur.load_model(path)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()

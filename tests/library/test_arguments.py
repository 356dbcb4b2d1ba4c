"""An argument of the wrong kind gets a ValueError that names it."""

import inspect

import numpy as np
import pytest

import unrolled as ur
from unrolled import data, nn, training
from unrolled.data.brackets import brackets
from unrolled.data.transcription import noisy_count
from unrolled.models.cbow import CBOW
from unrolled.models.feedback import FeedbackModel
from unrolled.models.seq2seq import EncoderDecoder
from unrolled.training.sampling import coins, linear

TEXT, SIZES = "abc def " * 40, {"inputs": 2, "hidden": 2}
MODEL = ur.models.LanguageModel(data.Vocabulary.of_characters(TEXT), ur.RNN(2, 2, seed=0), seed=0)
CALLS = {
    **dict.fromkeys([nn.RNN, nn.LSTM, nn.GRU, nn.MinGRU, nn.CausalCNN], SIZES),
    nn.Transformer: {"size": 4},
    nn.Linear: {"inputs": 2, "outputs": 2},
    nn.Embedding: {"tokens": 2, "size": 2},
    CBOW: {"tokens": 2, "size": 2},
    FeedbackModel: {"tokens": 2, "hidden": 2},
    EncoderDecoder: {"sources": 2, "targets": 2, "embedding": 2, "hidden": 2},
    ur.train_language_model: {"text": TEXT, "hidden": 2, "steps": 1},
    ur.gradient_reach: {"model": MODEL, "text": TEXT},
    ur.read_text: {"path": "novel.txt"},
    MODEL.sample: {},
    MODEL.evaluate: {"text": TEXT},
    data.pad: {"sequences": [[1]]},
    data.random_windows: {"ids": np.arange(9), "batch": 2, "window": 2},
    brackets: {"batch": 2, "delay": 2},
    noisy_count: {"batch": 2, "length": 2},
    training.SGD: {"parameters": [], "learning_rate": 0.1},
    training.warmup_cosine: {"progress": 0.5},
    coins: {"shape": (2,), "p": 0.5},
    linear: {"step": 1.0, "k": 2.0},
}
WRONG = {int: [True, 1.5, "3"], float: [True, "3", np.nan], bool: ["no", 0.5], str: [True, 1.5]}
BY_NAME = {"seed": [True, 1.5, "3", -1], "dtype": ["flaot", int], "forget_bias": WRONG[float]}


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_each_setting_refuses_another_kind_of_value(call):
    tried = 0
    for name, parameter in inspect.signature(call).parameters.items():
        usual = CALLS[call].get(name, parameter.default)
        for value in BY_NAME.get(name, WRONG.get(type(usual), [])):
            with pytest.raises(ValueError, match=f"{name} must"):
                call(**CALLS[call] | {name: value})
            tried += 1
    assert tried


@pytest.mark.parametrize("wrong", ["abc def", ["a", "b"], {}, 0, 27])
def test_a_vocabulary_must_be_one(wrong):
    with pytest.raises(ValueError, match="vocabulary must be a Vocabulary"):
        ur.models.NGram(TEXT, vocabulary=wrong)
    with pytest.raises(ValueError, match="vocabulary must be a Vocabulary"):
        ur.models.LanguageModel(wrong, ur.RNN(2, 2))


def test_numpys_own_numbers_are_numbers():
    layer = ur.GRU(np.int8(2), np.int64(3), reset_after=np.True_, seed=np.uint32(1))
    np.testing.assert_array_equal(layer.W_h.value, ur.GRU(2, 3, seed=1).W_h.value)

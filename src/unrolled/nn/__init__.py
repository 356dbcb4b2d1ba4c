"""Layers and losses. Each returns its result and a `backward` function for that one call."""

from unrolled.nn.convolution import CausalCNN
from unrolled.nn.embedding import Embedding
from unrolled.nn.gru import GRU
from unrolled.nn.initialise import orthogonal
from unrolled.nn.layer import Array, Ids, Layer, Parameter, Seed
from unrolled.nn.linear import Linear
from unrolled.nn.losses import cross_entropy, log_softmax, softmax
from unrolled.nn.lstm import LSTM
from unrolled.nn.mingru import MinGRU
from unrolled.nn.multilayer import Multilayer
from unrolled.nn.recurrent import Recurrent, sigmoid
from unrolled.nn.rnn import RNN, ReluRNN
from unrolled.nn.scans import scan
from unrolled.nn.transformer import Transformer
from unrolled.nn.truncation import truncated
from unrolled.nn.window import FeedForwardWindow

CELLS: dict[str, type[Recurrent]] = {"rnn": RNN, "lstm": LSTM, "gru": GRU}

__all__ = [
    "CELLS",
    "GRU",
    "LSTM",
    "RNN",
    "Array",
    "CausalCNN",
    "Embedding",
    "FeedForwardWindow",
    "Ids",
    "Layer",
    "Linear",
    "MinGRU",
    "Multilayer",
    "Parameter",
    "Recurrent",
    "ReluRNN",
    "Seed",
    "Transformer",
    "cross_entropy",
    "log_softmax",
    "orthogonal",
    "scan",
    "sigmoid",
    "softmax",
    "truncated",
]

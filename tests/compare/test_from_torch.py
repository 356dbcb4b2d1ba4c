"""Every arrangement of PyTorch's recurrent layers, loaded and held to it within 1e-10."""

import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn.utils import rnn as packing

from unrolled import data, models, nn

B, T, D, H = 3, 6, 2, 4


def draw(*shape):
    return torch.randn(*shape, dtype=torch.float64, requires_grad=True)


def same(ours, theirs):
    assert_allclose(ours, theirs.detach(), rtol=0, atol=1e-10)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(("layers", "sides"), [(1, 2), (3, 1), (2, 2)])
@pytest.mark.parametrize("cell", ["RNN", "ReLU", "LSTM", "GRU"])
def test_layers_and_directions_with_padding(cell, layers, sides, bias):
    torch.manual_seed(0)
    cell, options = ("RNN", {"nonlinearity": "relu"}) if cell == "ReLU" else (cell, {})
    peer = getattr(torch.nn, cell)(
        D, H, layers, bias=bias, bidirectional=sides == 2, **options
    ).double()
    whole = torch.nn.ModuleDict({"rnn": peer, "output": torch.nn.Linear(1, 1)})
    layer = getattr(nn, cell).from_torch(whole, prefix="rnn.")
    lengths, x, dh = [2, 6, 1], draw(B, T, D), draw(B, T, sides * H)
    state, dlast = (draw(2, layers * sides, B, H) for _ in range(2))
    n = 2 if cell == "LSTM" else 1

    def part(pair):
        return tuple(pair) if n == 2 else pair[0]

    h, last = peer(packing.pack_padded_sequence(x, lengths, True, False), part(state))
    h, last = packing.pad_packed_sequence(h, True)[0], torch.stack(last) if n == 2 else last
    ((h * dh).sum() + (last * dlast[:n]).sum()).backward()

    (our_h, our_last), backward = layer(x.detach(), part(state.detach().numpy()), lengths)
    dx, dstate = backward(dh.detach(), part(dlast.detach().numpy()))
    same(our_h, h)
    same(our_last, last)
    same(dx, x.grad)
    same(dstate, state.grad if n == 2 else state.grad[0])
    for parameter in layer.parameters():
        parameter.value = parameter.grad
    ours = layer.to_torch()
    for name, parameter in peer.named_parameters():
        if not name.startswith("bias_hh"):
            same(ours[name], parameter.grad)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("cell", ["RNN", "LSTM", "GRU"])
def test_a_cell(cell, bias):
    peer, x, state = getattr(torch.nn, f"{cell}Cell")(D, H, bias).double(), draw(B, T, D), None
    for t in range(T):
        state = peer(x[:, t], state)
    (_, last), _ = getattr(nn, cell).from_torch(peer.state_dict())(x.detach())
    same(last, torch.stack(state) if cell == "LSTM" else state)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_is_widened(dtype):
    peer = torch.nn.RNN(D, H).to(dtype)
    same(nn.RNN.from_torch(peer.state_dict()).W_h.value, peer.weight_hh_l0.float())


def test_a_projection_is_named():
    with pytest.raises(ValueError, match="proj_size"):
        nn.LSTM.from_torch(torch.nn.LSTM(D, H, proj_size=2).state_dict())


def test_a_relu_cell_keeps_its_relu_and_is_not_saved_as_tanh(tmp_path):
    torch.manual_seed(0)
    peer, x = torch.nn.RNNCell(D, H, nonlinearity="relu").double(), draw(B, 1, D)
    for cell in nn.RNN.from_torch(peer), nn.ReluRNN.from_torch(peer.state_dict()):
        same(cell(x.detach())[0][1], peer(x[:, 0]))
    with pytest.raises(ValueError, match="ReluRNN, is not a kind that a file can hold"):
        models.LanguageModel(data.Vocabulary("ab"), cell).save(tmp_path / "model")
    assert type(nn.ReluRNN.from_torch(torch.nn.RNN(D, H))) is nn.RNN


def test_a_module_that_computes_something_else_is_refused():
    class Doubled(torch.nn.GRU):
        def forward(self, x):
            return super().forward(2 * x)

    with pytest.raises(ValueError, match="forward pass of its own"):
        nn.GRU.from_torch(Doubled(D, H))

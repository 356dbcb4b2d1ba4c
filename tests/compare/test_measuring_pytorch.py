"""`unrolled.pytorch`, on models whose reach is known."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence

import unrolled as ur
from unrolled.pytorch import gradient_by_position, gradient_norms, gradient_reach, graph_size

B, T, D = 3, 7, 4


@pytest.fixture
def ids():
    torch.manual_seed(0)
    return torch.randint(5, (B, T))


def halving(x):
    return (x * 0.5 ** torch.arange(x.shape[1] - 1, -1, -1, dtype=x.dtype)[:, None]).sum()


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("batch_first", [True, False])
def test_it_agrees_with_the_books_backward_pass_and_leaves_no_trace(ids, batch_first, frozen):
    embedding = nn.Embedding(5, D).double().requires_grad_(not frozen)
    lstm = nn.LSTM(D, 5, 2, batch_first=batch_first).double().eval()
    lstm.weight_hh_l0.grad = torch.ones_like(lstm.weight_hh_l0)

    def loss():
        h, _ = lstm(embedding(ids if batch_first else ids.T))
        return (h[:, -1] if batch_first else h[-1]).sum()

    with torch.no_grad():
        reach = gradient_reach(loss, at=embedding)
        (h, _), backward = ur.LSTM.from_torch(lstm)(embedding(ids))
    dh = np.zeros_like(h)
    dh[:, -1] = 1
    norms = np.linalg.norm(backward(dh)[0], axis=2).mean(axis=0)[::-1]
    assert_allclose(reach, norms / norms[0], rtol=1e-10)
    assert lstm.weight_hh_l0.grad.eq(1).all() and lstm.weight_ih_l0.grad is None
    assert embedding.weight.grad is None and embedding.weight.requires_grad != frozen
    assert not lstm.training and embedding.training and not embedding._forward_hooks
    assert not nn.modules.module._global_forward_pre_hooks and not lstm._forward_hooks


def test_a_frozen_transformer_shows_its_mask(ids):
    embedding = nn.Embedding(5, D).requires_grad_(False)
    layer = nn.TransformerEncoderLayer(D, 2, 8, batch_first=True).eval().requires_grad_(False)
    mask = nn.Transformer.generate_square_subsequent_mask(T)
    sizes = gradient_by_position(
        lambda: layer(embedding(ids).mul_(2), mask)[:, 3, 0].sum(), embedding
    )
    assert sizes[:4].all() and not sizes[4:].any()


@pytest.mark.parametrize("step", [lambda t: t, lambda t: slice(t, t + 1)])
def test_an_embedding_may_run_once_a_step(ids, step):
    embedding = nn.Embedding(5, D)

    def loss():
        return sum(embedding(ids[:, step(t)]).sum() * 0.5 ** (T - 1 - t) for t in range(T))

    assert_allclose(gradient_reach(loss, embedding), 0.5 ** np.arange(T))


def test_a_gradient_too_small_for_float32_is_still_measured():
    at, x = nn.Identity(), torch.ones(B, 200, D)

    def loss():
        h = 0
        for x_t in at(x).unbind(1):
            h = 0.5 * h + x_t
        return h.sum()

    assert_allclose(gradient_reach(loss, at), 0.5 ** np.arange(200))


@pytest.mark.parametrize(
    ("loss", "cause"),
    [
        (lambda at, x: x.sum(), "does not depend.*never called"),
        (lambda at, x: at(x).detach().sum(), "does not depend.*detached"),
        (lambda at, x: at(x).sum() * 0, "does not depend"),
        (lambda at, x: at(x)[:, 0].sum(), "0 at the last position"),
        (lambda at, x: at(x), "one number"),
        (lambda at, x: at(x).sum().item(), "one number"),
        (lambda at, x: at(x).sum() * torch.inf, "not finite"),
        (lambda at, x: halving(at(x) + at(x)), "ran 2 time"),
        (lambda at, x: at(x[0]).sum(), r"\(B, T, d\)"),
        (lambda at, x: at(x.long()).sum(), "floats"),
    ],
)
def test_each_failure_is_named_and_leaves_no_hook(loss, cause):
    at = nn.Identity()
    with pytest.raises(ValueError, match=cause):
        gradient_reach(lambda: loss(at, torch.ones(B, T, D)), at)
    assert not at._forward_hooks


def test_a_loss_that_was_already_computed_is_refused():
    with pytest.raises(ValueError, match="must be a function"):
        gradient_reach(torch.tensor(1.0), nn.Identity())


def test_norms_by_parameter():
    model = nn.Linear(2, 1)
    norms = gradient_norms(lambda: (model.weight * torch.tensor([3.0, 4.0])).sum(), model)
    assert norms == {"weight": 5, "bias": 0} and model.weight.grad is None


def test_the_graph_grows_while_a_state_stays_attached():
    states = [torch.ones(1, requires_grad=True)]

    def loss():
        states.append(states[-1].tanh())
        return states[-1]

    assert [graph_size(loss) for _ in range(3)] == [2, 3, 4]


def norms_of(loss, x):
    """By autograd alone, for a loss of x."""
    x = x.detach().requires_grad_()
    return torch.autograd.grad(loss(x), x)[0].norm(dim=2).numpy()


def by_cell(cell, x):
    h = None
    for x_t in x:
        h = cell(x_t, h)
    return h


READERS = {  # each takes (T, B, d)
    "layer": (lambda: nn.GRU(D, 5), lambda gru, x: gru(x)[0][-1]),
    "by keyword": (lambda: nn.LSTM(D, 5, bidirectional=True), lambda net, x: net(input=x)[0][-1]),
    "after a warm-up": (
        lambda: nn.RNN(D, 5),
        lambda rnn, x: rnn(x, rnn(torch.ones_like(x))[1])[0][-1],
    ),
    "cell": (lambda: nn.GRUCell(D, 5), by_cell),
    "attention": (
        lambda: nn.TransformerEncoderLayer(D, 2, 8, 0.0, norm_first=True),
        lambda layer, x: layer(x)[-1],
    ),
}


@pytest.mark.parametrize("rows", [1, B, T])
@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("reader", READERS)
def test_the_time_axis_is_found(reader, transposed, rows):
    torch.manual_seed(0)
    make, read = READERS[reader]
    layer, at, x = make(), nn.Identity(), torch.randn(T, rows, D)

    def loss():
        return read(layer, at(x.swapaxes(0, 1)).swapaxes(0, 1) if transposed else at(x)).sum()

    right = norms_of(lambda x: read(layer, x).sum(), x).mean(axis=1)
    assert_allclose(gradient_by_position(loss, at), right, rtol=1e-5)
    with pytest.raises(ValueError, match="batch first" if transposed else "time first"):
        gradient_by_position(loss, at, batch_first=not transposed)


@pytest.mark.parametrize("steps", [list, lambda x: [x[t] for t in range(T)]])
def test_a_loop_by_hand_over_the_first_axis_must_say_what_it_is(steps):
    at = nn.Identity()

    def loss():
        return sum(x.sum() * 2**t for t, x in enumerate(steps(at(torch.ones(T, B, D)))))

    with pytest.raises(ValueError, match="which axis is time"):
        gradient_reach(loss, at)
    assert_allclose(gradient_reach(loss, at, batch_first=False), 0.5 ** np.arange(T))


@pytest.mark.parametrize("how", ["packed", "padded", "padded in front"])
def test_pads_are_no_part_of_a_row(ids, how):
    embedding, gru, lengths = nn.Embedding(6, D), nn.GRU(D, 5, batch_first=True), [4, T, 2]
    rows = [row[:n] for row, n in zip(ids, lengths, strict=True)]
    side = "left" if how == "padded in front" else "right"
    padded = nn.utils.rnn.pad_sequence(rows, True, 5, side)

    def loss():
        x = embedding(padded)
        if how == "packed":
            return gru(pack_padded_sequence(x, lengths, True, False))[1].sum()
        if how == "padded":
            return gru(x)[0][range(B), np.subtract(lengths, 1)].sum()
        return sum(gru(row[-n:])[1].sum() for row, n in zip(x, lengths, strict=True))

    alone = [norms_of(lambda x: gru(x)[1].sum(), embedding(row[None]))[0] for row in rows]
    onward = [np.mean([row[t] for row in alone if t < len(row)]) for t in range(T)]
    back = np.array([np.mean([row[-1 - k] for row in alone if k < len(row)]) for k in range(T)])
    assert_allclose(gradient_reach(loss, embedding, True), back / back[0], rtol=1e-5)
    right = back[::-1] if side == "left" else onward
    assert_allclose(gradient_by_position(loss, embedding, True), right, rtol=1e-5)


def test_a_gradient_that_dies_in_one_row_is_no_pad(ids):
    at, x, kept = nn.Identity(), torch.randn(2, 3, 1), torch.tensor([[0, 0, 1], [1, 1, 1]])
    assert_allclose(gradient_reach(lambda: (at(x)[..., 0] * kept).sum(), at), [1, 0.5, 0.5])


@pytest.mark.parametrize(
    ("at", "cause"),
    [
        (nn.GRU(D, D), "recurrent layer"),
        (nn.Sequential(nn.Linear(D, D), nn.LSTM(D, D)), "recurrent layer"),
        (nn.Conv1d(T, T, 1), r"\(B, d, T\)"),
    ],
)
def test_a_part_whose_output_would_mislead_is_refused(at, cause):
    with pytest.raises(ValueError, match=cause):
        gradient_reach(lambda: at(torch.ones(B, T, D))[0].sum(), at)


def test_float16_is_refused_wherever_it_is(ids):
    model = nn.Sequential(nn.Embedding(5, D), nn.Linear(D, D))

    def loss(dtype=torch.float16):
        with torch.autocast("cpu", dtype):
            return halving(model(ids).float())

    for measure, part in [(gradient_reach, model[0]), (gradient_norms, model)]:
        with pytest.raises(ValueError, match=r"float16.*autocast"):
            measure(loss, part)
    assert_allclose(gradient_reach(lambda: loss(torch.bfloat16), model[0]), 0.5 ** np.arange(T))


def test_a_tiny_gradient_is_measured_beside_a_huge_one():
    at, x = nn.Identity(), torch.ones(1, 2, 1)

    def loss():
        first, last = at(x)[0, :, 0].unbind(-1)
        return first * 1e-25 * 1e-25 + last * 1e12

    assert_allclose(gradient_by_position(loss, at, True), [1e-50, 1e12], rtol=1e-5)


def test_a_complex_parameter_has_two_parts():
    model = nn.ParameterDict({"z": torch.tensor([3 + 4j])})
    assert gradient_norms(lambda: model["z"].abs().square().sum(), model) == pytest.approx(
        {"z": 10}
    )


def test_a_loss_with_no_record_has_no_norms():
    model = nn.Linear(1, 1)
    with pytest.raises(ValueError, match="detached"):
        gradient_norms(lambda: model.weight.detach(), model)


@pytest.mark.filterwarnings("error::UserWarning")
def test_compiling_changes_no_measure(ids):
    model = nn.Sequential(nn.Embedding(5, D), nn.Linear(D, D), nn.Tanh())
    compiled = torch.compile(model, backend="aot_eager")
    compiled(ids)

    def measures(run):
        def loss():
            return halving(run(ids))

        curves = [measure(loss, model[0]) for measure in (gradient_reach, gradient_by_position)]
        return curves, gradient_norms(loss, model), graph_size(loss)

    np.testing.assert_equal(measures(compiled), measures(model))

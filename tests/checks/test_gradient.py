import pickle

import numpy as np
import pytest

from unrolled import RNN, CheckFailed, check_equal, check_gradient

X = np.array([[0.3, -1.2], [0.7, 0.1]])


def f(x):
    return np.tanh(x).sum() + x[0, 1] * x[1, 1]


def gradient(x):
    return 1 - np.tanh(x) ** 2 + np.array([[0, x[1, 1]], [0, x[0, 1]]])


@pytest.mark.parametrize("scale", [1e-12, 1e-6, 1, 1e6, 1e12])
@pytest.mark.parametrize("height", [1e-20, 1, 1e20])
def test_right_passes_and_a_quarter_fails_at_every_scale(scale, height):
    def scaled(x):
        return height * f(x / scale)

    right = height / scale * gradient(X)
    assert "agrees" in repr(check_gradient(scaled, X * scale, right))
    with pytest.raises(CheckFailed, match="factor of 1/4"):
        check_gradient(scaled, X * scale, right / 4)


@pytest.mark.parametrize("function", [np.square, np.cos, lambda x: x**3, lambda x: 0 * x + 5])
def test_a_zero_gradient(function):
    assert "agrees" in repr(check_gradient(lambda x: function(x).sum(), [0], [0]))
    with pytest.raises(CheckFailed):
        check_gradient(lambda x: function(x).sum(), [0], [1e-3])


@pytest.mark.parametrize(
    ("wrong", "says"),
    [
        (-gradient(X), "wrong sign"),
        (gradient(X).T, "transposed"),
        (gradient(X).ravel(), "shape"),
        (gradient(X) * np.nan, "nan"),
    ],
)
def test_slips_are_named(wrong, says):
    with pytest.raises(CheckFailed, match=says):
        check_gradient(f, X, wrong)


def test_no_slip_is_named_that_does_not_explain_the_difference():
    with pytest.raises(CheckFailed, match=r"At \[1, 0\]") as failure:
        check_gradient(f, X, gradient(X) * [[1, 1], [-1, 1]])
    assert "Your answer" not in str(failure.value)


def test_a_function_may_give_the_gradient_and_x_is_left_alone():
    x = X.copy()
    check_gradient(f, x, gradient)
    assert (x == X).all()


def test_bad_input_is_not_a_failed_check():
    with pytest.raises(ValueError, match="one number"):
        check_gradient(np.tanh, X, X)
    with pytest.raises(ValueError, match="finite"):
        check_gradient(f, X * np.nan, X)
    with pytest.raises(ValueError, match="not str"):
        check_equal("a", 1)


def failure_of(*args):
    with pytest.raises(CheckFailed) as failure:
        check_gradient(*args)
    return failure.value


@pytest.mark.parametrize(("large", "small"), [(1e4, 1e-3), (1e8, 1), (1, 1e-9), (1e-10, 1e-18)])
def test_a_small_entry_is_judged_beside_a_large_one(large, small):
    args = lambda z: large * z[0] + small * z[1], [1.0, 1.0]
    assert "judge" not in repr(check_gradient(*args, [large, small]))
    said = str(failure_of(*args, [large, -small]))
    assert said.startswith("At [1]")
    assert said.endswith("That entry has the wrong sign.")
    assert failure_of(*args, [large, 0]).slip is None


@pytest.mark.parametrize("seed", range(20))
def test_float32_round_off_in_a_small_entry_passes_whatever_the_type(seed):
    x = np.append(np.random.default_rng(seed).normal(size=3), [7.0, 9.0])
    single = 1 - np.tanh(x.astype(np.float32)) ** 2
    for answer in (single, single.tolist()):
        assert "could not judge" in repr(check_gradient(lambda x: np.tanh(x).sum(), x, answer))
    check_gradient(lambda x: np.tanh(x).sum() / 3, x, single.astype(float) / 3)


def twenty_steps(gain, stop):
    """A loss on the last state, its inputs, and their gradient back to step `stop`."""
    rng = np.random.default_rng(0)
    W, xs = gain * np.linalg.qr(rng.normal(size=(3, 3)))[0], rng.normal(size=(20, 3)) / 3

    def states(xs):
        h = [np.zeros(3)]
        for x in xs:
            h.append(np.tanh(W @ h[-1] + x))
        return h

    h, g, dxs = states(xs), np.ones(3), np.zeros_like(xs)
    for t in range(20, stop - 1, -1):
        dxs[t - 1] = g * (1 - h[t] ** 2)
        g = W.T @ dxs[t - 1]
    return lambda xs: states(xs)[-1].sum(), xs, dxs


def test_a_skipped_step_with_a_tiny_gradient_is_wrong():
    loss, xs, right = twenty_steps(0.36, stop=1)
    assert 1e-10 < np.abs(right[0]).max() < 2e-9
    check_gradient(loss, xs, right)
    assert str(failure_of(*twenty_steps(0.36, stop=2))).startswith("At [0, ")


def test_a_pass_lists_the_entries_that_round_off_hides():
    said = repr(check_gradient(*twenty_steps(0.1, stop=2)))
    assert "could not judge" in said
    assert "[0, :], [1, :]" in said
    assert "[19" not in said


def test_a_factor_must_hold_at_another_point():
    def h_3(w):
        return w * (w * (w * 0 + 1) + 1) + 1

    def slope(w):
        return 2 * w + 1

    check_gradient(h_3, 0.5, 2)
    assert failure_of(h_3, 0.5, 1.5).slip is None
    assert failure_of(h_3, 0.5, lambda w: 1 + w).slip is None
    assert failure_of(lambda w: h_3(w).sum(), [0.5, 0.5], [1.5, 1.5]).slip is None
    assert (
        failure_of(lambda w: h_3(w) @ [1, 2], [0.5, 0.5], lambda w: (1 + w) * [1, 2]).slip is None
    )
    assert failure_of(h_3, 0.5, lambda w: 0.75 * slope(w)).slip == "factor"
    assert failure_of(h_3, 0.5, -2).slip == "sign"


def test_a_failure_keeps_its_slip_through_pickle():
    failure = failure_of(f, X, gradient(X).T)
    copy = pickle.loads(pickle.dumps(failure))
    assert (str(copy), copy.slip) == (str(failure), "transpose")


def log_loss(z):
    return np.logaddexp.reduce(z) - z[0]


@pytest.mark.parametrize("y_type", [np.float32, np.float64])
@pytest.mark.parametrize("size", [4, 10, 40])
def test_p_minus_y_in_float32_passes_when_p_is_nearly_y(size, y_type):
    rng = np.random.default_rng(0)
    for z in size * rng.normal(size=(30, 5)).astype(np.float32):
        z = np.sort(z)[::-1]  # the target is the likeliest, so that p − y cancels
        p = np.exp(z - z[0]) / np.exp(z - z[0]).sum()
        right = p - np.eye(5, dtype=y_type)[0]
        check_gradient(log_loss, z, right)
        if abs(right[0]) > 1e-5:
            failure_of(log_loss, z, -right)
            failure_of(log_loss, z, right / 2)


def test_an_f_that_reads_a_global_is_said_not_to_move():
    assert "f did not move when W" in str(failure_of(lambda W: f(X), X, gradient(X)))
    assert "f did not move when W" in repr(check_gradient(lambda W: f(X), X, 0 * X))
    assert "did not move" not in str(failure_of(lambda a: np.maximum(a, 0).sum(), [-1, -9], [1, 1]))


@pytest.mark.parametrize("wrong", [X, X.ravel(), lambda W: W])
def test_the_array_is_called_what_f_calls_it(wrong):
    said = str(failure_of(lambda W_h: f(W_h), X, wrong))
    assert "gradient for W_h" in said and " x " not in said


def test_round_off_that_a_recurrence_magnifies_in_float32_passes():
    rng = np.random.default_rng(20)
    single, double = (RNN(2, 3, seed=rng, dtype=dtype) for dtype in (np.float32, np.float64))
    single.W_h.value *= 3
    double.W_x.value[:], double.b_h.value[:] = single.W_x.value, single.b_h.value
    x, dh = (rng.normal(size=(2, 30, n)).astype(np.float32) for n in (2, 3))
    single(x)[1](dh)

    def loss(W_h):
        double.W_h.value = W_h
        return (double(x)[0][0] * dh).sum()

    check_gradient(loss, single.W_h.value, single.W_h.grad)
    failure_of(loss, single.W_h.value, 1.01 * single.W_h.grad)

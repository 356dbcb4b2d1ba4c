"""The chapter's practice problems."""

from unrolled.exercises import ACTIVATIONS, NewNumbers, NewStructure, maybe

two_tokens = NewNumbers(
    label="rnn-two-tokens",
    title="Two inputs, in both orders",
    numbers=lambda dice: {
        "W_h": dice.matrix(2, 2, 2) / dice.pick(1, 2),
        "W_x": dice.matrix(2, 1, 3),
        "b_h": dice.matrix(2, 1, 1),
        "x_1": dice.pick(1, 2, 3),
        "x_2": dice.pick(-1, -2, 4),
    },
    rules="""
    h_1 = W_x x_1 + b_h
    h_2 = W_x x_2 + W_h h_1 + b_h
    h'_1 = W_x x_2 + b_h
    h'_2 = W_x x_1 + W_h h'_1 + b_h
    """,
    question="""
    A cell with no tanh has $h_t = W_x x_t + W_h h_{t-1} + b_h$, with $W_x = «W_x»$,
    $W_h = «W_h»$ and $b_h = «b_h»$. From $h_0 = 0$ it reads $«x_1»$ and then $«x_2»$. Find both
    states. Then find the last state, $h'_2$, if it reads them in the other order.
    """,
    steps=r"""
    ? h_1 = («x_1») «W_x» + «b_h» = «h_1»  % there is no past yet
    ? h_2 = («x_2») «W_x» + «W_h» «h_1» + «b_h»  % the input, the past and the bias
      = «W_x x_2» + «W_h h_1» + «b_h»
      = «h_2»
    h'_1 = («x_2») «W_x» + «b_h» = «h'_1»
    ? h'_2 = «W_x x_1» + «W_h h'_1» + «b_h»
      = «h'_2»
    """,
    hint="Each row of $W_h$ says how one unit reads the old state.",
)

one_unit = NewStructure(
    label="rnn-one-unit",
    title="How an input reaches the next state",
    choices=[
        ACTIVATIONS,
        [
            {},
            {"keep": "h_{t-1} +", "kept": "1 +"},
            {"keep": r"(1 - \alpha) \, h_{t-1} +", "kept": r"1 - \alpha +", "share": r"\alpha \,"},
        ],
        [{"u": "u"}, {"u": "w"}],
        maybe(
            echo=r"+ v \, x_{t-1}",
            heard=r"\\ + «share» «slope a_t» \, v  % and straight into $a_t$",
        ),
    ],
    rules=r"""
    a_t = w \, h_{t-1} + «u» \, x_t «echo»
    h_t = «keep» «share» «f a_t»
    """,
    shapes=dict.fromkeys(["w", "u", "v", r"\alpha", "x_t", "x_0", "h_0"], "1"),
    indices={"t": "1..T"},
    question="This cell has one unit. Nudge the previous state, or the previous input, and "
    "recompute all that follows. How far does $h_t$ move, for each unit of the nudge?",
    steps=r"""
    ? ∂(h_t, h_{t-1}) = «kept» «share» «slope a_t» \, w  % one term for each use of $h_{t-1}$
    ∂(h_t, x_t) = «share» «slope a_t» \, «u»  % an input enters through $a_t$
    ? ∂(h_t, x_{t-1}) = ∂(h_t, h_{t-1}) \, «share» «slope a_{t-1}» \, «u»
        % into $h_{t-1}$, and then one step on
        «heard»
        \quad \text{for } t > 1
    """,
    hint="Multiply the slopes along each route, and add the routes. The slope at step $t - 1$ is "
    "taken at $a_{t-1}$.",
)

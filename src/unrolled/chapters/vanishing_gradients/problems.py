"""The chapter's practice problems."""

from unrolled.exercises import ACTIVATIONS, NewNumbers, NewStructure

slopes = NewNumbers(
    label="vanishing-slopes",
    title="Three slopes, and a clip",
    numbers=lambda dice: {
        "w": dice.pick(0.5, 1.25, 2.5, -2.5, 2, -2, 5),
        **dict(zip(("s_1", "s_2", "s_3"), dice.shuffled(0, 0.6, -0.6, 0.8, -0.8), strict=False)),
        "G": dice.matrix(1, 2, 1) * dice.pick((6, 8), (8, 6), (12, 16), (7, 24), (24, 7), (15, 20)),
        "c": dice.pick(1, 2, 4, 5),
    },
    rules=r"""
    h_0 = 0
    h_1 = \tanh(w \, h_0 + \operatorname{artanh}(s_1))
    h_2 = \tanh(w \, (h_1 - s_1) + \operatorname{artanh}(s_2))
    h_3 = \tanh(w \, (h_2 - s_2) + \operatorname{artanh}(s_3))
    \tilde{G} = c \, G / \lVert G \rVert
    """,
    question=r"""
    One unit has $h_t = \tanh(w \, h_{t-1} + x_t)$, with $w = «w»$. Its states $h_1$ to $h_3$ came
    out as $«s_1»$, $«s_2»$ and $«s_3»$. Find the slope of the first step, and of all three. Then
    clip the gradient $G = «G»$ by its norm, with a limit of «c», to get $\tilde{G}$.
    """,
    steps=r"""
    ? ∂(h_1, h_0) = (1 - («s_1»)^2)(«w») = «∂(h_1, h_0)»
    ∂(h_2, h_1) = (1 - («s_2»)^2)(«w») = «∂(h_2, h_1)»
    ∂(h_3, h_2) = (1 - («s_3»)^2)(«w») = «∂(h_3, h_2)»
    ? ∂(h_3, h_0) = («∂(h_3, h_2)»)(«∂(h_2, h_1)»)(«∂(h_1, h_0)»)  % one such factor for each step
      = «∂(h_3, h_0)»
    \lVert G \rVert = \sqrt{«G_1^2» + «G_2^2»} = «\lVert G \rVert»  % over the limit
    ? \tilde{G} = \frac{«c»}{«\lVert G \rVert»} \, «G» = «\tilde{G}»
    """,
    hint="A step's slope is the weight, times the slope of tanh at the state that came *out*. "
    "Clipping keeps the direction.",
)

jacobian = NewStructure(
    label="vanishing-jacobian",
    title="The Jacobian of another cell",
    choices=[
        ACTIVATIONS,
        [
            {},
            {"keep": "h_{t-1} +", "kept": "I +"},
            {"keep": r"(1 - \alpha) \, h_{t-1} +", "kept": r"(1 - \alpha) \, I +"}
            | {"share": r"\alpha \,"},
            {"keep": r"m \odot h_{t-1} +", "kept": r"\operatorname{diag}(m) +"}
            | {"share": r"(1 - m) \odot"},
        ],
        [
            {"a": "W_h h_{t-1} + W_x x_t", "state": "W_h", "input": "W_x"},
            {"a": r"W_h^\top h_{t-1} + W_h x_t", "state": r"W_h^\top", "input": "W_h"},
            {"a": r"W_h (r \odot h_{t-1}) + W_x x_t", "input": "W_x"}
            | {"state": r"W_h \operatorname{diag}(r)"},
        ],
        [{"slopes": r"\operatorname{diag}\big(«share» «slope a_t»\big) \,"}],
    ],
    rules=r"""
    a_t = «a»
    h_t = «keep» «share» «f a_t»
    J_t = ∂(h_t, h_{t-1})
    """,
    unshown=r"I = \operatorname{eye}(H)",
    shapes={"W_h": "H×H", "W_x": "H×H", "x_t": "H", "h_0": "H", "m": "H", "r": "H", r"\alpha": "1"},
    indices={"t": "1..T"},
    question=r"Find two Jacobians, each with a row for each entry of $h_t$. You may use $I$ and "
    r"$\operatorname{diag}$.",
    steps=r"""
    ∂(h_t, a_t) = \operatorname{diag}\big(«share» «slope a_t»\big)  % each entry feeds one entry
    ? ∂(h_t, x_t) = «slopes» «input»  % the later factor stands on the left
    ? J_t = «kept» «slopes» «state»  % one term for each use of $h_{t-1}$
    """,
    hint="Whatever works entry by entry has a diagonal Jacobian. Multiply along each route, with "
    "the last operation on the left.",
)

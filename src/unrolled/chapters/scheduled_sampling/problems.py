"""The chapter's practice problems."""

from unrolled.exercises import ACTIVATIONS, NewNumbers, NewStructure, maybe

second_step = NewNumbers(
    label="sampling-second-step",
    title="What the second step learns",
    numbers=lambda dice: {
        "m": dice.parts(2, 5) / 5,
        "c_1": dice.pick([0.9, 0.1], [0.7, 0.3], [0.5, 0.5], [0.1, 0.9]),
        "c_2": dice.pick([0.8, 0.2], [0.6, 0.4], [0.4, 0.6], [0.2, 0.8]),
        "n": dice.pick(100, 200, 300),
        "k": dice.pick(400, 500),
        "q": dice.parts(2, 10) / 10,
    },
    rules=r"""
    \lambda = n / k
    \bar{c} = m_1 c_1 + m_2 c_2
    s = (1 - \lambda) c_1 + \lambda \bar{c}
    z = \log(q)
    L = -s \log(\operatorname{softmax}(z))^\top
    """,
    question=r"""
    The first of two words has the probabilities $m = «m»$, in the text and in the model. In the
    text, word 1 is followed by $c_1 = «c_1»$, and word 2 by $c_2 = «c_2»$. A linear schedule takes
    «k» updates to go from teacher forcing to free running, and this is update «n». Find the chance
    $\lambda$ of feeding the model's own sample, and the distribution $s$ of the target after a fed
    word 1. There the model predicts $q = «q»$: find the expected gradient at its logits.
    """,
    steps=r"""
    ? \lambda = «n» / «k» = «\lambda»
    \bar{c} = «m_1» \, «c_1» + «m_2» \, «c_2»  % a sample says nothing of the true first word
      = «\bar{c}»
    ? s = «1 - \lambda» \, «c_1» + «\lambda» \, «\bar{c}»
      = «s»
    ? ∂(L, z) = q - s = «q - s»
    """,
    hint="If the fed word is the model's own sample, the target follows a true first word that has "
    "nothing to do with it.",
)

blend = NewStructure(
    label="sampling-blend",
    title="A blend in place of the coin",
    choices=[
        ACTIVATIONS,
        [
            {"own": r"\operatorname{stop}(p)"},
            {"own": "p", "back": r"\\ + \lambda \, «jacobian» ∂(L, u)  % «why»"},
            {"own": r"\operatorname{softmax}(z / \tau)"}
            | {"back": r"\\ + \frac{\lambda}{\tau} \, «jacobian» ∂(L, u)  % «why»"},
        ],
        maybe(skip="# +"),
        [
            {
                "jacobian": r"(\operatorname{diag}(q) - q q^\top) \,",
                "why": "and back through the blend and the softmax, as in chapter 8's exercise",
            }
        ],
    ],
    rules=r"""
    p = \operatorname{softmax}(z)
    q = «own»  % the model's own output
    u = (1 - \lambda) \, y + \lambda \, q  % what is fed
    a = W u
    h = «skip a» «f a»
    L = -y^\top \log(p) + \ell(h)
    g = ∂(L, h)
    """,
    shapes={"z": "V", "y": "distribution V", "W": "H×V", r"\lambda": "1", r"\tau": "positive 1"},
    question="No coin is tossed here. The next step is fed a blend of the truth and the model's "
    r"output. Find the gradients of the blend, of $\lambda$ and of the logits.",
    steps=r"""
    ? ∂(L, u) = W^\top \big( «skip g» «slope a» \odot g \big)  % back through the next step
    ? ∂(L, \lambda) = (q - y)^\top ∂(L, u)  % $\lambda$ moves $u$ along $q - y$
    ? ∂(L, z) = p - y  % this step's own loss
        «back»
    """,
    hint=r"A softmax whose output is $q$ has the table of slopes $\operatorname{diag}(q) - q q^\top$.",
)

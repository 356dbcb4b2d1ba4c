"""Diagrams of the bidirectional layer and of the encoder-decoder."""

from itertools import pairwise

from unrolled.figures import Diagram


def leak() -> Diagram:
    """A bidirectional layer that predicts the next token, with the route of the answer marked."""
    d = Diagram(360, 250)
    rightward, leftward, inputs, outputs = [], [], [], []
    for j, (word, target) in enumerate([("I", "like"), ("like", "cats"), ("cats", "today")], 1):
        x = 120 * j - 60
        inputs.append(d.box(x, 228, word, "input", width=56, height=28))
        rightward.append(d.node(x - 26, 164, rf"$h^{{\text{{R}}}}_{j}$", "state", radius=19))
        leftward.append(d.node(x + 26, 100, rf"$h^{{\text{{L}}}}_{j}$", "state", radius=19))
        outputs.append(d.box(x, 24, f"{target}?", "own", width=64, height=28))
    leaking = [(inputs[2], leftward[2]), (leftward[2], leftward[1]), (leftward[1], outputs[1])]
    for pair in [
        *zip(inputs, rightward, strict=True),
        *zip(inputs, leftward, strict=True),
        *zip(rightward, outputs, strict=True),
        *zip(leftward, outputs, strict=True),
        *pairwise(rightward),
        *pairwise(reversed(leftward)),
    ]:
        leaks = any(pair[0] is start and pair[1] is end for start, end in leaking)
        d.arrow(*pair, color="gradient" if leaks else "muted", dashed=leaks)
    return d


def encoder_decoder() -> Diagram:
    """The encoder reads `ox` from both ends, and the decoder writes AA K S from its summary."""
    d = Diagram(400, 350)
    d.text(8, 332, "encoder", "muted", size=14, anchor="start")
    d.text(8, 18, "decoder", "muted", size=14, anchor="start")
    summary = d.box(50, 176, "$s_0$", "state", width=56, height=30)
    before = summary
    fed, targets = ["<BOS>", "AA", "K", "S"], ["AA", "K", "S", "<EOS>"]
    for t, (token, target) in enumerate(zip(fed, targets, strict=True), 1):
        x = 62 + 75 * t
        state = d.node(x, 76, f"$s_{t}$", "state", radius=18)
        d.arrow(d.box(x, 134, token, "truth", width=62, height=26), state)
        d.arrow(state, d.box(x, 18, target, "own", width=62, height=26))
        d.arrow(before, state, color="state", via=[(50, 76)] if t == 1 else ())
        before = state
    right, left = [], []
    for j, letter in enumerate("ox", 1):
        x = 30 + 110 * j
        source = d.box(x, 332, letter, "input", width=40, height=26)
        right.append(d.node(x + 28, 228, rf"$h^{{\text{{R}}}}_{j}$", "state", radius=19))
        left.append(d.node(x - 28, 276, rf"$h^{{\text{{L}}}}_{j}$", "state", radius=19))
        d.arrow(source, right[-1])
        d.arrow(source, left[-1])
    d.arrow(right[0], right[1], color="state")
    d.arrow(left[1], left[0], color="state")
    d.arrow(right[1], summary, color="state", via=[(330, 228), (330, 176)])
    d.arrow(left[0], summary, color="state", via=[(50, 276)])
    return d

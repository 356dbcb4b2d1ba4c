"""Questions from all over the book, most of which need two chapters at once."""

import numpy as np

from unrolled.widgets.question import Choice, Number

arriving, eta, entry = np.array([3, -1, 4]), 0.1, 0.5
p, W_y = np.array([0.2, 0.5, 0.3]), np.array([1, 4, -2])
u, steps = 0.1, 10
alpha, long_route = 0.25, 0.5**6
gates = np.array([0.5, 0.8, 0.1])

QUESTIONS = [
    Number(
        "A model with a vocabulary of 64 has a perplexity of 4. How many bits a token does it save "
        "over a blind guess?",
        right=int(np.log2(64) - np.log2(4)),
        because=r"A blind guess costs $\log_2 64 = 6$ bits, and the model $\log_2 4 = 2$.",
        wrong=[
            (64 - 4, "That is the gap in perplexity. Bits are its logarithm, to base 2."),
            (64 // 4, "That is the ratio of the perplexities. Take its logarithm, to base 2."),
            (np.log(16), "That is the saving in nats. Use logarithms to base 2."),
            (np.log2(64), "That is what the blind guess costs. Take away what the model costs."),
            (np.log2(4), "That is what the model costs. Take it from what a blind guess costs."),
        ],
        hint="A blind guess has perplexity $V$, and a perplexity is 2 to the power of the bits.",
    ),
    Number(
        r"An RNN with $d = 1$ reads `dogs like dogs`. The gradients at its three inputs are 3, "
        r"$-1$ and 4. The embedding of `dogs` is 0.5. What is it after one update by plain "
        r"descent with $\eta = 0.1$?",
        right=entry - eta * arriving[[0, 2]].sum(),
        because=r"Steps 1 and 3 read that row, so it gets $3 + 4$, and $0.5 - 0.7 = -0.2$.",
        wrong=[
            (entry - eta * arriving[2], "That keeps the last use alone. The two uses add."),
            (entry - eta * arriving.sum(), "The gradient at step 2 belongs to `like`."),
            (entry - eta * arriving[[0, 2]].mean(), "That takes the mean of two routes. They add."),
            (
                entry + eta * arriving[[0, 2]].sum(),
                "That moves along the gradient, which is uphill.",
            ),
        ],
        hint="Which steps looked up `dogs`?",
    ),
    Number(
        r"At the last step of a tanh RNN with one unit, $h_T = 0.5$ and $p_T = [0.2, 0.5, 0.3]$. "
        r"The target is the first token, and $W_y = [1; 4; {-2}]$. What is $\delta_T$?",
        right=(1 - 0.5**2) * W_y @ (p - [1, 0, 0]),
        because=r"$p - y = [-0.8, 0.5, 0.3]$. Through $W_y^\top$ that is $0.6$, and the slope of "
        r"tanh is $1 - 0.5^2 = 0.75$.",
        wrong=[
            (W_y @ (p - [1, 0, 0]), "That is the gradient at $h_T$. Go on through the tanh."),
            (0.5 * W_y @ (p - [1, 0, 0]), "The slope of tanh is $1 - h^2$, not $1 - h$."),
            (0.75 * W_y @ ([1, 0, 0] - p), "The gradient at the logits is $p - y$, not $y - p$."),
            (0.75 * (p[0] - 1), "That follows the target's logit alone. All three read the state."),
        ],
        hint="Go from the logits to the state, and then to the pre-activation.",
    ),
    Choice(
        "An RNN's loss falls smoothly and its gradient is never large, yet it ignores a cue forty "
        "steps back. Which change is aimed at the likely cause?",
        right=r"Start $W_h$ as an orthogonal matrix.",
        because="The far terms of the gradient vanish, so the factors themselves must change.",
        wrong=[
            ("Clip the gradient by norm.", "That scales near and far terms alike, and only down."),
            (
                "Raise the learning rate tenfold.",
                "The near terms grow just as much as the far ones.",
            ),
            ("Truncate BPTT at twenty steps.", "That makes the gradient at the cue exactly zero."),
        ],
    ),
    Number(
        "A unit of this book's GRU holds its update gate at 0.1 for ten steps. What share of a "
        "gradient does its direct path bring back across them?",
        right=(1 - u) ** steps,
        because="Each step keeps $1 - u$ of the old state, and $0.9^{10}$ is about 0.349.",
        wrong=[
            (u**steps, "That reads the gate as PyTorch does. Ours keeps $1 - u$."),
            (1 - u, "That is one step. The ten factors multiply."),
            (1 - (1 - u) ** steps, "That is the share that is lost."),
        ],
        hint="What multiplies $h_{t-1}$ on its way into $h_t$?",
    ),
    Choice(
        "A model gets 5% of tokens wrong when it is scored as it was trained, and 50% wrong when "
        "it runs free on the same sequences. What is the likeliest reason?",
        right="It was always fed the truth, and never learned to recover from a slip.",
        because="That is exposure bias. The two scores differ only in what is fed back.",
        wrong=[
            (
                "It has overfitted, and does not carry over to sequences that it has not seen.",
                "Both scores are on the same sequences, so new data is not the difference.",
            ),
            (
                "Its gradients vanish when it runs free.",
                "No gradient is taken when a model is scored.",
            ),
        ],
    ),
    Choice(
        "A decoder is given a bidirectional layer over the words that it writes, and is trained "
        "with teacher forcing. What will you see?",
        right="A very low loss on held-out sentences, and poor translations.",
        because="Teacher forcing feeds it the whole true sentence, so the leftward cell hands each "
        "step its target. When it writes, there is nothing to its right to copy.",
        wrong=[
            (
                "A very low training loss, and a high one on held-out sentences.",
                "That would be overfitting. Held-out sentences leak their targets just as well.",
            ),
            (
                "A very low loss, and better translations.",
                "The loss fell because of words that do not exist yet when it translates.",
            ),
        ],
    ),
    Choice(
        "A translation model is decoded with a wider beam. Its answers get likelier, and no more "
        "of them are right. Which change is worth trying next?",
        right="Improve the model, by more training or by attention.",
        because="The search finds what the model prefers, and the model prefers wrong answers.",
        wrong=[
            (
                "Widen the beam again.",
                "That looks for still likelier answers, and likelier ones have not helped.",
            ),
            (
                "Feed it the true previous word while it is decoded.",
                "Its score would rise, but in use there is no true word to feed.",
            ),
        ],
    ),
    Number(
        r"An encoder has $h_t = x_t + 0.5\,h_{t-1}$. Attention weights are held at 0.25 on $h_1$ "
        r"and 0.75 on $h_7$. What is the slope of their weighted mean against $x_1$?",
        right=alpha + (1 - alpha) * long_route,
        because=r"The short route brings 0.25, and the long one $0.75 \times 0.5^6$. Routes add.",
        wrong=[
            (alpha, "That is the short route alone. $h_7$ also depends on $x_1$, a little."),
            ((1 - alpha) * long_route, "That is the long route alone. Attention reads $h_1$ too."),
            (alpha + (1 - alpha) * long_route / 2, "From $h_1$ to $h_7$ is six steps, not seven."),
            (alpha + long_route, "The long route has its attention weight as well."),
        ],
        hint="Find the slopes of $h_1$ and of $h_7$ against $x_1$, and weight them.",
    ),
    Number(
        "An LSTM has $H = 50$. A layer of self-attention has keys and values of 10 numbers each. "
        "After how many tokens does its cache hold as many numbers as the LSTM carries?",
        right=2 * 50 // (2 * 10),
        because="The LSTM carries $h$ and $c$, 100 numbers. The cache gains 20 with each token.",
        wrong=[
            (2 * 50 // 10, "Each token leaves both a key and a value."),
            (50 / (2 * 10), "The LSTM carries a cell state as well as $h$."),
            (2 * 50 / (3 * 10), "A query is used once, so it is not kept."),
        ],
        hint="What does each of them need from the past, to take its next step?",
    ),
    Number(
        "A unit of a minGRU has update gates of 0.5, 0.8 and 0.1 at steps 1, 2 and 3. What is the "
        "total derivative of $h_3$ against $h_0$?",
        right=np.prod(1 - gates),
        because=r"Neither the gate nor the candidate reads the state, so there is no detour. The "
        r"direct path is all of it: $0.5 \times 0.2 \times 0.9$.",
        wrong=[
            (np.prod(gates), "Those are the shares written. Each step keeps $1 - u_t$."),
            (np.prod(1 - gates[1:]), "That stops at $h_1$. There are three steps back to $h_0$."),
            (np.sum(1 - gates), "The factors along one route multiply."),
        ],
        hint="By how many routes does $h_{t-1}$ reach $h_t$?",
    ),
    Choice(
        "A PyTorch loop calls `h = h.detach()` at the start of every step. You measure how the "
        "gradient of the last loss falls with the distance of an input. What do you see?",
        right="A gradient at the last input, and exactly zero at all the others.",
        because="That is truncated BPTT with a window of one. The state crosses each cut, and the "
        "gradient does not.",
        wrong=[
            (
                "A gradient that shrinks like a power of the distance.",
                "That is vanishing, which needs a route. These routes have been cut.",
            ),
            (
                "The same curve as without it, since the values of the states do not change.",
                "The values are the same. But autograd no longer knows where they came from.",
            ),
        ],
    ),
]

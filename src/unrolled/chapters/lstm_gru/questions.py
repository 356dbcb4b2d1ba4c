"""The gates of the LSTM and the GRU, and the gradients that pass them."""

from unrolled.widgets.question import Choice, Number

f, c_prev, i, candidate = 0.8, 2.0, 0.5, -0.6
arriving = 3.0
d, H = 10, 20

QUESTIONS = [
    Choice(
        "An LSTM unit should hold a number for a while, unchanged, and hide it from the rest of "
        "the network. What should its gates be?",
        right=r"$f \approx 1$, $i \approx 0$, $o \approx 0$",
        because="The forget gate keeps it all, the input gate adds nothing, and the output gate "
        "shows nothing.",
        wrong=[
            (
                r"$f \approx 0$, $i \approx 0$, $o \approx 0$",
                "Despite its name, $f$ is the share that is *kept*. This wipes the unit.",
            ),
            (
                r"$f \approx 1$, $i \approx 1$, $o \approx 0$",
                "An open input gate adds a candidate at every step, so the number changes.",
            ),
            (
                r"$f \approx 1$, $i \approx 0$, $o \approx 1$",
                "That holds the number, but an open output gate passes it on to $h_t$.",
            ),
        ],
    ),
    Number(
        r"One unit has $c_{t-1} = 2$, $f_t = 0.8$, $i_t = 0.5$ and $\tilde{c}_t = -0.6$. "
        r"What is $c_t$?",
        right=f * c_prev + i * candidate,
        because="It keeps $(0.8)(2) = 1.6$ and writes $(0.5)(-0.6) = -0.3$. A cell state may "
        "exceed 1.",
        wrong=[
            ((1 - f) * c_prev + i * candidate, "$f$ is the share kept, not the share lost."),
            (f * c_prev + (1 - f) * candidate, "The LSTM writes with $i$, not with $1 - f$."),
            (f * c_prev - i * candidate, "The candidate is negative, so it lowers the state."),
            (f * c_prev + candidate, "The candidate passes through the input gate first."),
        ],
        hint="Add what is kept to what is written.",
    ),
    Number(
        r"An LSTM unit has $c_{t-1} = 2$, $f_t = 0.8$ and $\partial L / \partial c_t = 3$. What "
        r"is $\delta^{\mathrm{f}}_t$, the gradient just before the forget gate's sigmoid?",
        right=arriving * c_prev * f * (1 - f),
        because="Multiply by the other factor, and then by the sigmoid's slope: "
        "$(3)(2)(0.8)(0.2) = 0.96$.",
        wrong=[
            (arriving * c_prev, "That is the gradient of $f_t$. It must still cross the sigmoid."),
            (arriving * f, "That is what goes on to $c_{t-1}$ by the direct path."),
            (
                arriving * f * (1 - f),
                "The gate was multiplied by $c_{t-1}$, so its gradient is too.",
            ),
            (
                arriving * c_prev * (1 - f**2),
                "$1 - f^2$ would be a tanh's slope. This is a sigmoid.",
            ),
        ],
        hint="What did $f_t$ multiply? And what is the slope of a sigmoid?",
        key="q-8411a61f4a6b",
    ),
    Choice(
        "A unit's forget gate is 0.9 for ten steps. What do you know about the total derivative "
        "of its cell state across those steps?",
        right="One of its terms is $0.9^{10}$.",
        because="That is the direct path. The routes through $h$ add to it, with either sign.",
        wrong=[
            ("It is exactly $0.9^{10}$.", "That leaves out every route through $h$ and the gates."),
            (
                "It is at most $0.9^{10}$.",
                "The other routes can add to it, and take it far above 1.",
            ),
            ("It is at least $0.9^{10}$.", "The other routes can be negative, and cancel it."),
        ],
    ),
    Choice(
        "What do the two gates of this book's GRU decide?",
        right="$u$: how much of the state is replaced. $r$: how much of it the candidate reads.",
        because="So $u$ does the work of both the forget and the input gate. There is no output "
        "gate.",
        wrong=[
            (
                "$u$: how much of the state is kept. $r$: how much of it the candidate reads.",
                "That is PyTorch's update gate. Ours takes the candidate at $u = 1$.",
            ),
            (
                "$u$: how much of the candidate is added. $r$: how much of the state is erased.",
                "The reset gate erases nothing. With $r = 0$ and $u = 0$ the state is kept whole.",
            ),
            (
                "$u$: how much of the state is replaced. $r$: how much of it the next layer sees.",
                "A GRU shows its whole state. Only the LSTM has an output gate.",
            ),
        ],
    ),
    Number(
        "How many parameters has an LSTM cell with $d = 10$ and $H = 20$, with one bias a block?",
        right=4 * H * (H + d + 1),
        because=r"Each of four blocks has $20 \times 30$ weights and 20 biases.",
        wrong=[
            (3 * H * (H + d + 1), "There are three gates, but the candidate has a block too."),
            (4 * H * (H + d), "Add the four biases, of $H$ entries each."),
            (4 * H * (H + d + 2), "That is PyTorch's count, with two biases a block."),
            (H * (H + d + 1), "That is one block, or a plain RNN."),
        ],
        hint=r"One block is an $H \times (H + d)$ matrix and a bias.",
    ),
]

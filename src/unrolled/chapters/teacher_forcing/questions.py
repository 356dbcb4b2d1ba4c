"""Where teacher forcing comes from, what it buys and what it costs."""

from unrolled.widgets.question import Choice, Number

m, C = {"cats": 0.7, "dogs": 0.3}, {"cats": 0.2, "dogs": 0.9}  # C is the chance of bark
slip, steps = 0.02, 30

QUESTIONS = [
    Choice(
        "Where does teacher forcing come from?",
        right="The likelihood: each factor is conditioned on the true tokens before it.",
        because="To compute the probability of the data, each step must be fed the data.",
        wrong=[
            (
                "It is a shortcut that approximates the likelihood, so as to save training time.",
                "Nothing is approximated. The teacher-forced loss is exactly minus its log.",
            ),
            (
                "It is needed to stop the gradient from flowing back through time.",
                "It cuts only the route through the token. With $W_h$ the gradient still flows.",
            ),
        ],
    ),
    Number(
        "A model starts with `cats` with probability 0.7, and `dogs` with 0.3. It gives `bark` 0.2 "
        "after `cats`, and 0.9 after `dogs`. What probability does it give to `dogs bark`?",
        right=m["dogs"] * C["dogs"],
        because=r"The second step is fed the true `dogs`: $0.3 \times 0.9 = 0.27$.",
        wrong=[
            (m["dogs"] * C["cats"], "That feeds the model's own `cats` to the second step."),
            (C["dogs"], "That is the second word alone. The first has a probability too."),
            (m["dogs"] + C["dogs"], "The losses add. The probabilities multiply."),
        ],
        hint="Multiply one probability for each word. Which word is the second step fed?",
    ),
    Choice(
        r"A network is fed its last output through $W_{\mathrm{fed}}$ and its last state through "
        "$W_h$, and its targets are known. What does training need?",
        right="Teacher forcing, and backpropagation through time.",
        because="The targets stand in for the outputs, but each state still depends on the last.",
        wrong=[
            (
                "Teacher forcing alone, with all the steps run at once.",
                "The data gives every $y_t$, but $h_t$ still has to wait for $h_{t-1}$.",
            ),
            (
                "Backpropagation through time, in place of teacher forcing.",
                "They are not rivals. One says what is fed, and the other how to differentiate.",
            ),
        ],
        key="q-0469b88be7b0",
    ),
    Choice(
        "Why is a network with only output-to-hidden recurrence the weaker one?",
        right="Its one link to the past is trained to be the target.",
        because="What the last target does not hold is lost, such as an earlier input.",
        wrong=[
            (
                "It has fewer weights, since there is no matrix $W_h$ to learn.",
                "More units would give it more weights, and it would have the same one link.",
            ),
            (
                "Its output cannot depend on inputs more than one step back.",
                "It can learn parity, which depends on every input. The target carried them.",
            ),
        ],
    ),
    Number(
        "Fed the truth, a model slips on 2% of tokens, the first included. Running free it slips "
        "as often, and never recovers. What is the probability that token 30 is wrong?",
        right=1 - (1 - slip) ** steps,
        because=r"It is right only if all 30 steps were: $1 - 0.98^{30} \approx 0.455$.",
        wrong=[
            (slip, "That is the error with a teacher, who puts it right after every slip."),
            (slip * steps, "Adding counts a sequence twice if it slips twice. Multiply instead."),
            ((1 - slip) ** steps, "That is the probability that it is still right."),
            (1 - (1 - slip) ** (steps - 1), "There are 30 chances to slip, not 29."),
        ],
        hint="Find the probability of no slip in 30 steps.",
    ),
]

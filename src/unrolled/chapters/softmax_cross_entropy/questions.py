"""Softmax, cross-entropy and the gradient at the logits."""

import numpy as np

from unrolled.nn import cross_entropy
from unrolled.widgets.question import Choice, Number

p = np.array([0.1, 0.7, 0.2])
loss, backward = cross_entropy(np.log(p), 2)
short, long = [5, 3], [1, 2, 3, 4]

QUESTIONS = [
    Number(
        "A model predicts $p = [0.1, 0.7, 0.2]$, and the target is the third word. What is the "
        "loss, in nats?",
        right=loss,
        because=r"Only the target's probability counts: $-\log 0.2 \approx 1.61$.",
        wrong=[
            (-np.log(p.max()), "That scores the model's favourite. The loss scores the target."),
            (np.log(p[2]), "The log of a probability is negative. The loss is minus that."),
            (-np.log10(p[2]), "That is the log to base 10. Use the natural log."),
            (-np.log2(p[2]), "That is the log to base 2. Use the natural log."),
            (1 - p[2], "That is the probability that the target lacks. Take a log."),
        ],
        hint=r"The loss is $-\log p_k$.",
    ),
    Number(
        "A model predicts $p = [0.1, 0.7, 0.2]$, and the target is the third word. What is "
        r"$\partial L / \partial z_3$, the gradient at the target's logit?",
        right=backward()[2],
        because="$p_3 - y_3 = 0.2 - 1$. It is negative, since raising that logit lowers the loss.",
        wrong=[
            (1 - p[2], "That is $y - p$, the way downhill. The gradient points uphill."),
            (p[2], "That is the route through $S$ alone. The target also has the direct route."),
            (-1, "That is the direct route alone. The target's logit is in $S$ too."),
            (-1 / p[2], "That is the slope against the probability, not against the logit."),
            (p[2] * (1 - p[2]), "That is the slope of $p_3$, not of the loss."),
        ],
        hint="The gradient at the logits is $p - y$.",
        key="q-e3a184e52f41",
    ),
    Number(
        "Two sentences are padded to length 5. The losses of their real tokens are $[5, 3]$ and "
        "$[1, 2, 3, 4]$. What is the mean loss of the batch?",
        right=np.mean(short + long),
        because="The six real tokens have a total loss of 18.",
        wrong=[
            (sum(short + long) / 10, "That divides by all ten positions, the four pads included."),
            (
                np.mean([np.mean(short), np.mean(long)]),
                "That is the mean of two means, in which a short sentence's tokens count for more.",
            ),
            (sum(short + long) / 2, "That is the loss for each sentence, not for each token."),
            (sum(short + long), "That is the sum. Divide by the number of real tokens."),
        ],
        hint="A pad counts in neither the top nor the bottom of the fraction.",
    ),
    Choice(
        "Which of these leaves every probability as it was, whatever the logits?",
        right="Adding 10 to every logit.",
        because=r"Top and bottom are both multiplied by $\exp(10)$, which cancels.",
        wrong=[
            ("Multiplying every logit by 10.", r"That widens the gaps, just as $\tau = 0.1$ does."),
            ("Adding 10 to the largest logit.", "The order stays, but that word's share grows."),
            ("Dividing the logits by their sum.", "That rescales the gaps, and gaps set $p$."),
        ],
    ),
    Choice(
        "After one small gradient step on a batch, the loss of one example has risen. "
        "What does that show?",
        right="Nothing is amiss: the update serves the total.",
        because="The examples share the weights, and the others' gradients can outweigh its own.",
        wrong=[
            (
                "The learning rate is too large for this batch.",
                "It can happen at any learning rate. That loss may slope upward from the start.",
            ),
            (
                "The gradient of that example has the wrong sign.",
                "Its own gradient can be right, and be outweighed in the sum.",
            ),
            (
                "The loss should have been a mean, and not a sum.",
                "That changes the size of the update, and not its direction.",
            ),
        ],
    ),
]

"""Bidirectional layers, the handover, beam search and the bottleneck."""

from unrolled.models.pronouncing import error_rates
from unrolled.widgets.question import Choice, Number

first, second = (0.7, 0.3), (0.4, 0.95)  # of A and B; then of the best token after each
answers, truths = ["K N AY T", "S IH K S"], ["N AY T", "S IH K S"]
v, w, delta_1 = 3, 0.5, 4

QUESTIONS = [
    Choice(
        "In which of these may a bidirectional layer read the text in question?",
        right="Reading a French sentence, to translate it",
        because="The whole French sentence is known before any of the translation is written, in "
        "training and in use alike.",
        wrong=[
            (
                "Reading the English translation, to predict its next word",
                "The leftward cell would carry each English word to the step that predicts it.",
            ),
            (
                "Reading a speech, to train a model that writes new ones",
                "The loss would fall close to zero, by copying. When writing there is no later "
                "text to copy from.",
            ),
            (
                "Reading a sentence as it is typed, to suggest the next word",
                "The leftward cell would have to start from words that are not typed yet.",
            ),
        ],
    ),
    Number(
        r"A scalar encoder $h_j = 0.5\,h_{j-1} + x_j$ reads three inputs and hands over "
        r"$s_0 = h_3$. The decoder is $s_t = 3 s_{t-1}$, and $\partial L/\partial s_1 = 4$. What "
        r"is $\partial L/\partial h_1$?",
        right=delta_1 * v * w**2,
        because=r"$4 \times 3 = 12$ reaches $s_0$, which is $h_3$. Two encoder steps leave "
        r"$12 \times 0.5 \times 0.5 = 3$.",
        wrong=[
            (delta_1 * v * w**3, "That goes back three steps, to $h_0$. The handover is a copy."),
            (delta_1 * w**2, "That leaves out the decoder's step from $s_0$ to $s_1$."),
            (delta_1 * v, "That is the slope at $h_3$. There are two more steps to go back."),
            (0, "The encoder has no loss of its own, but the decoder's reaches it through $s_0$."),
        ],
        hint="Follow the one path from $s_1$ back to $h_1$, and multiply.",
    ),
    Number(
        "The first token is A with probability 0.7 or B with 0.3. The likeliest token after A has "
        "probability 0.4, and after B 0.95. What is the probability of the leading hypothesis "
        "after two steps of a beam of width 2?",
        right=max(p * q for p, q in zip(first, second, strict=True)),
        because=r"$0.3 \times 0.95 = 0.285$ beats $0.7 \times 0.4 = 0.28$.",
        wrong=[
            (first[0] * second[0], "That is the greedy path. The beam kept B as well."),
            (second[1], "That is one step's probability. Multiply along the whole path."),
            (first[0] * second[1], "The 0.95 holds after B alone, so it cannot follow A."),
        ],
        hint="Multiply along each of the two paths, and compare.",
    ),
    Number(
        "`knight` is `N AY T`, and `six` is `S IH K S`. A model writes `K N AY T` and `S IH K S`. "
        "What is its phoneme error rate?",
        right=error_rates(answers, truths).phoneme,
        because="One deletion mends the first answer, and there are seven true phonemes: 1/7.",
        wrong=[
            (error_rates(answers, truths).word, "That is the word error rate."),
            (4 / 7, "That compares position by position. One extra phoneme is one edit."),
            (1 / 8, "Divide by the number of true phonemes, not the number written."),
            (1 / 6, "That averages the two words' rates. Add up the edits first, then divide."),
        ],
        hint="Count the edits in all, and the true phonemes in all.",
    ),
    Choice(
        "Where is the bottleneck of an encoder-decoder?",
        right="In the vector $s_0$, which has $H$ numbers for any input",
        because="All that the decoder learns of the source passes through the summary, and the "
        "summary does not grow with the source.",
        wrong=[
            (
                "In the embeddings, which have only $d$ numbers each",
                "Each token has its own $d$ numbers, so a longer input gets more of them.",
            ),
            (
                "In the beam, which keeps only a few hypotheses",
                "A wider beam finds a likelier answer. It cannot restore what the summary lost.",
            ),
            (
                "In the softmax, which must score every token",
                "That costs time with a large vocabulary, but loses nothing about the source.",
            ),
        ],
    ),
]

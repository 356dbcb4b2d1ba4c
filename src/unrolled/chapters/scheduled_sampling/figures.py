"""Where the second word comes from, once the first has been fed."""

from unrolled.figures import Diagram


def coin_tree(letters: bool = False) -> Diagram:
    """The ways to `purr` after a fed `dogs`, with numbers or for any fed word i."""
    fed, truth, own, same, first, second, *after = (
        (
            "fed $i$",
            r"$1 - \lambda$",
            r"$\lambda$",
            "word $i$",
            "$m_1$",
            "$m_2$",
            "c_i",
            "c_1",
            "c_2",
        )
        if letters
        else ("fed dogs", "0.75", "0.25", "dogs", "0.6", "0.4", "0.2", "0.9", "0.2")
    )
    d = Diagram(380, 215)
    for x, heading in [(146, "the coin"), (252, "true word"), (345, "next" if letters else "purr")]:
        d.text(x, 12, heading, "muted", size=13)
    root = d.box(38, 105, fed, "input", width=72, height=30)
    heads = d.box(146, 52, "truth", "truth", width=54, height=28)
    tails = d.box(146, 158, "own", "own", width=54, height=28)
    d.arrow(root, heads, truth, offset=18)
    d.arrow(root, tails, own, offset=-18)
    branches = [(heads, 52, same, "1"), (tails, 124, "cats", first), (tails, 192, "dogs", second)]
    for (coin, y, word, chance), target in zip(branches, after, strict=True):
        true_word = d.box(252, y, word, "muted", width=60, height=28)
        d.arrow(coin, true_word, chance, offset=-14 if y > coin.y else 14)
        d.text(345, y, f"${target}$")
    return d

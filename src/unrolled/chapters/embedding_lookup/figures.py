"""Diagrams for an embedding lookup: from tokens to rows, and a padded batch."""

from collections.abc import Sequence

from unrolled.data import pad, running_example
from unrolled.figures import Diagram

VOCABULARY, E = running_example()


def token_to_row(word: str = "cats") -> Diagram:
    """A token, its id, and the row of E that the id names."""
    at = VOCABULARY.id(word)
    d = Diagram(380, 216)
    table = d.grid(250, 110, E, "weight", cell=(44, 30), spec=".1f", highlight=[at])
    d.outline(table.row(at), "weight")
    for i, token in enumerate(VOCABULARY.tokens):
        y, color = table.row(i).y, "input" if i == at else "muted"
        d.text(36, y, token, color)
        d.text(122, y, str(i), color)
    y = table.row(at).y
    d.arrow((62, y), (108, y), color="input")
    d.arrow((136, y), table.row(at).left, color="input")
    for x, heading in [(36, "token"), (122, "id"), (table.x, "table $E$")]:
        d.text(x, 18, heading)
    d.text(table.right[0] + 10, table.y, f"$V = {len(E)}$\nrows", "muted", size=14, anchor="start")
    d.text(table.x, table.bottom[1] + 18, f"$d = {E.shape[1]}$ columns", "muted", size=14)
    return d


def padded_batch(sentences: Sequence[str]) -> Diagram:
    """One sheet of embeddings for each sentence of a padded batch, with the pads unshaded."""
    ids, mask = pad(VOCABULARY.encode(sentence) for sentence in sentences)
    (B, T), row = ids.shape, 28
    d = Diagram(190 * B, row * T + 66)
    for b, sentence in enumerate(sentences):
        words = sentence.split()
        labels = words + ["(pad)"] * (T - len(words))
        real = list(range(mask[b].sum()))
        sheet = d.grid(
            190 * b + 116,
            34 + row * T / 2,
            E[ids[b]],
            "input",
            cell=(42, row),
            spec=".1f",
            highlight=real,
            row_labels=labels,
        )
        d.text(sheet.x, 16, f"sentence {b + 1}")
        d.text(sheet.x, sheet.bottom[1] + 17, f"{T} tokens × {E.shape[1]}", "muted", size=14)
    return d

"""Tokens and their ids."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from unrolled import _require as require

MAX_TOKENS = 30_000
UNKNOWN = "<unk>"


def split_words(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation. `don't` is one word."""
    require.text(text=text)
    return re.findall(r"\w+(?:['’]\w+)*", text.lower())


class Vocabulary:
    """Up to 30,000 tokens, each with its position as its id.

    If they are all single characters, a string is encoded character by character. Otherwise they
    are words, and a string is cut at white space. Either kind also encodes a list of tokens.
    """

    def __init__(self, tokens: Iterable[str], *, words: bool | None = None) -> None:
        require.tokens(tokens=tokens)
        self.tokens = tuple(tokens)
        if not 1 <= len(self.tokens) <= MAX_TOKENS:
            raise ValueError(
                f"A vocabulary holds from 1 to {MAX_TOKENS:,} different tokens, "
                f"and this one would have {len(self.tokens):,}."
            )
        self._ids = {token: i for i, token in enumerate(self.tokens)}
        if len(self._ids) < len(self.tokens):
            repeated = Counter(self.tokens).most_common(1)[0][0]
            raise ValueError(f"The token {repeated!r} is listed more than once.")
        if words is not None:
            require.flags(words=words)
        self.words = any(len(token) != 1 for token in self.tokens) if words is None else words

    @classmethod
    def of_characters(cls, *texts: str) -> Self:
        """Every character of the texts, in Unicode order."""
        seen, piece = np.zeros(sys.maxunicode + 1, bool), 2**20  # far quicker than a set
        for text in texts:
            require.text(text=text)
            for start in range(0, len(text), piece):
                codes = text[start : start + piece].encode("utf-32-le", "surrogatepass")
                seen[np.frombuffer(codes, "<u4")] = True
        return cls(map(chr, np.flatnonzero(seen)))

    @classmethod
    def of_words(cls, words: str | Iterable[str], size: int | None = None) -> Self:
        """The words, commonest first. With `size`, id 0 is `<unk>` and stands for the rarest."""
        require.tokens(words=words)
        counts = Counter(words.split() if isinstance(words, str) else words)
        ranked = [word for word, _ in counts.most_common()]
        if size is not None:
            require.counts(2, size=size)
            ranked = [UNKNOWN, *(word for word in ranked if word != UNKNOWN)][:size]
        return cls(ranked, words=True)

    def encode(self, text: str | Iterable[str]) -> NDArray[np.integer]:
        """The ids, in one byte each for up to 256 tokens and in two bytes above that."""
        require.tokens(text=text)
        tokens = text.split() if self.words and isinstance(text, str) else text
        lookup = self.id if UNKNOWN in self else self._ids.__getitem__
        try:
            return np.fromiter(map(lookup, tokens), np.min_scalar_type(len(self) - 1))
        except KeyError as error:
            raise self._unknown(error.args[0]) from None

    def decode(self, ids: ArrayLike) -> str:
        """The text that a row of ids stands for."""
        row = require.within("ids", ids, 0, len(self) - 1).ravel().tolist()
        return (" " if self.words else "").join(self.tokens[i] for i in row)

    def id(self, token: str) -> int:
        """The id of a token, or that of `<unk>` if the vocabulary has it and not the token."""
        found = self._ids.get(token, self._ids.get(UNKNOWN))
        if found is None:
            raise self._unknown(token)
        return found

    def _unknown(self, token: object) -> ValueError:
        if isinstance(token, str) and len(token) == 1 and not self.words:
            name = f"character {token!r} (U+{ord(token):04X})"
        else:
            name = f"token {token!r}"
        return ValueError(f"The {name} is not in the vocabulary: the text it came from has none.")

    def __len__(self) -> int:
        return len(self.tokens)

    def __contains__(self, token: object) -> bool:
        return token in self._ids

    def __repr__(self) -> str:
        return f"Vocabulary({len(self):,} {'words' if self.words else 'characters'})"

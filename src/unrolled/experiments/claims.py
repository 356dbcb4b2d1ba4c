"""A sentence that says which way a result went, beside the test that it still does."""


def claim(words: str, holds: object, *, study: str = "", seeds: int = 0) -> None:
    """Stop the page unless the claim holds. The ledger lists it, and the audit tries to reverse it.

    Name the stored `study` that it rests on (several, with spaces between), or else say how many
    `seeds` the page itself runs. Write `words` and these as literals, for the ledger to read.
    """
    if bool(study) == bool(seeds):
        raise ValueError(f"Give a study or a number of seeds, one of the two, for: {words}")
    if not holds:
        raise AssertionError(f"This is not what came out: {words}")

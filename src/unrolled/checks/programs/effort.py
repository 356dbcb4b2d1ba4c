"""Stop SymPy when it has worked for too long. Some simplifications never end."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


class _Spent(BaseException):
    """Not an Exception, which SymPy would catch and carry on from."""


def within(calls: int, work: Callable[[], Result]) -> Result | None:
    """The result of `work()`, or None if it takes more than this many Python calls.

    Unlike a timer, a count does not depend on how busy the machine is, and works in any thread.
    """

    def count(*event: Any) -> None:
        nonlocal calls
        calls -= 1
        if calls < 0:
            raise _Spent

    before = sys.gettrace()
    sys.settrace(count)
    try:
        return work()
    except _Spent:
        return None
    finally:
        sys.settrace(before)

"""A script that marks answers, one a line, by the copy of this package that a homework carries.

Its arguments are the folder of that copy, and the seconds after which one answer ends the process.
It is sent numbers and texts as JSON, and never a student's code.
"""

import faulthandler
import json
import sys
from importlib import import_module


def main(folder: str, seconds: float) -> None:
    sys.path.insert(0, folder)
    mark = import_module("unrolled.teach.marking").mark
    print("ready", flush=True)
    for line in sys.stdin:
        problem, part, name, answer = json.loads(line)
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            mark(tuple(problem), part, name, answer)
            fault = ""
        except AssertionError as error:
            fault = str(error)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(fault), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))

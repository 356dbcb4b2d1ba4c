"""The native side of answers.py: answer each line of JSON with one, and import nothing else."""

import json
import sys

from unrolled.exercises.formula_box import respond

for line in sys.stdin:
    print(json.dumps(respond(json.loads(line))), flush=True)

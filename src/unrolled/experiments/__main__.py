"""python -m unrolled.experiments [name] [--jobs N]"""

import sys

from unrolled.experiments.runner import main

if __name__ == "__main__":
    sys.exit(main())

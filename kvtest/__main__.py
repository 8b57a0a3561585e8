"""`python -m kvtest`."""

import sys

from kvtest.cli import main

if __name__ == "__main__":
    sys.exit(main())

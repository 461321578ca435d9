import os
import sys
from importlib import import_module

from foldbridge.r.installation import ONE_THREAD

NAMES = ("peers", "process", "wide", "reading", "batch", "coverage")

os.environ.update(ONE_THREAD)  # before NumPy loads, so that the peers get one thread too
name = sys.argv[1] if len(sys.argv) > 1 else "peers"
if name not in NAMES:
    sys.exit(f"usage: ./run bench [{' | '.join(NAMES)}] [ARGUMENTS]")
del sys.argv[1:2]
import_module(f".{name}", __package__).main()

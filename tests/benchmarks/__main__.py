"""python -m tests.benchmarks [training classifiers metad files commands tui gpu replicate]"""

import os
import sys
import tempfile
from importlib import import_module

with tempfile.TemporaryDirectory() as home:
    os.environ["LABTUI_HOME"] = home
    for name in sys.argv[1:] or ["training", "classifiers", "metad", "files", "commands", "tui"]:
        print(f"## {name}", flush=True)
        for line in import_module(f"tests.benchmarks.{name}").measure():
            print(line, flush=True)

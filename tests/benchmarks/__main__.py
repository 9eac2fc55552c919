"""python -m tests.benchmarks [NAME...]: the modules of this folder that have `measure`."""

import os
import sys
import tempfile
from importlib import import_module

USUAL = [
    "training",
    "classifiers",
    "wagering",
    "probing",
    "metad",
    "files",
    "commands",
    "scaling",
    "sizes",
    "tui",
]

with tempfile.TemporaryDirectory() as home:
    os.environ["LABTUI_HOME"] = home
    for name in sys.argv[1:] or USUAL:
        print(f"## {name}", flush=True)
        for line in import_module(f"tests.benchmarks.{name}").measure():
            print(line, flush=True)

"""Starting the processes that do the work."""

import os
import subprocess
import sys
import threading
from typing import Any

from labtui_engine.spec.own import NAMED_MODEL

# Every step frees and asks for the same buffers. Left alone, glibc would hand them back to
# the kernel and fault them in again, which costs a tenth of the time.
_MALLOC = {
    "mmap_threshold": 2**25,
    "trim_threshold": 2**28,
    "hugetlb": 1,
    "tcache_count": 500,
    "mxfast": 0,
}
WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONSAFEPATH": "1",  # or a stray file in the working folder could be imported
    "PYTORCH_NVML_BASED_CUDA_CHECK": "1",  # so that a user's file can ask, and workers still fork
    "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items()),
}


def spawn(module: str, *arguments: str, model: str = "", **streams: Any) -> "subprocess.Popen[str]":
    """A fresh interpreter in a session of its own, out of reach of Ctrl-C and hang-ups.

    It may load the code that `model` names, and no other.
    """
    process = subprocess.Popen(
        [sys.executable, "-m", module, *arguments],
        # CUDA should number the cards as NVML and nvidia-smi do.
        env={"CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
        | os.environ
        | WORKER_ENVIRONMENT
        | {NAMED_MODEL: model},
        start_new_session=True,
        text=True,
        **streams,
    )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie
    return process

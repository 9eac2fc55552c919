"""Where a deep network's ImageNet weights come from. Random ones never stand in for them."""

import hashlib
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from labtui_engine.errors import InputError, UnavailableError
from labtui_engine.spec.patterns import Convnet

INSTALL = "install the extra `deep`, as in pip install '.[deep]'"


def weights_file(model: Convnet) -> Path:
    """The user's own, or else the hub's, which is downloaded once."""
    if not find_spec("timm"):
        raise UnavailableError(f"{model.architecture} needs timm; {INSTALL}")
    if model.weights:
        weights_name(model)  # which says so if the file cannot be read
        return Path(model.weights)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    source = (_repository(model), "model.safetensors")
    if isinstance(stored := try_to_load_from_cache(*source), str):
        return Path(stored)
    try:
        return Path(hf_hub_download(*source))
    except Exception:  # the hub's client lets its HTTP library's own errors through
        raise UnavailableError(
            f"the ImageNet weights of {model.architecture} could not be downloaded; fetch "
            f"{source[1]} from huggingface.co/{source[0]}, and add --set weights=FILE"
        ) from None


def weights_name(model: Convnet) -> str:
    """Names their content, wherever it lies, and without a download."""
    if not model.weights:
        return _repository(model)
    try:
        found = Path(model.weights).stat()
        return _digest(model.weights, found.st_size, found.st_mtime_ns)
    except OSError as error:
        raise InputError(f"cannot read {model.weights}: {error.strerror}; check the path") from None


def _repository(model: Convnet) -> str:
    return f"timm/{model.architecture}.tv_in1k"


@lru_cache(maxsize=4)
def _digest(path: str, size: int, changed: int) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]

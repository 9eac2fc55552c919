"""Images in class-named folders, on disk or in a tar archive.

With `train/` and `test/` above the classes, those are the splits. Otherwise every fifth
image of each class is held out. Images are cropped to a square and resized, in colour.
"""

import hashlib
import io
import os
import tarfile
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path, PurePath

import numpy as np

from labtui_engine.arrays import Array, Arrays
from labtui_engine.errors import InputError
from labtui_engine.stimuli.images import SIDE, DataSet, md5, prepared

MOST_CLASSES, MOST_IMAGES = 256, 500_000
_SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
_SUFFIXES |= {".avif", ".heic", ".heif", ".jfif", ".jp2"}  # refused, not skipped, if unreadable
_SPLITS = DataSet._fields


@cache
def checksum(root: Path) -> str:
    """Of the images and their names, wherever the folder lies."""
    files = sorted((str(name), md5(content)) for name, content in _files(root))
    return hashlib.sha256(repr(files).encode()).hexdigest()[:32]


def load_folder(root: Path) -> DataSet:
    return prepared("images", checksum(root), partial(_read, root))


def _read(root: Path) -> Arrays:
    images = {name: _decoded(root / name, content) for name, content in _files(root)}
    if not images:
        raise InputError(f"{root} has no images; it needs a folder of them for each class")
    members = _classes(root, sorted(images))
    _refuse_empty_classes(root, members)
    classes = sorted({name for split in members.values() for name in split})
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(
            f"{root} has images of {len(classes)} class{'es' * (len(classes) != 1)}; "
            f"give 2 to {MOST_CLASSES}, each in a folder of its own"
        )
    arrays = {}
    for split in _SPLITS:
        if lacking := [name for name in classes if not members[split][name]]:
            raise InputError(f"{root} has no {split} images of {lacking[0]!r}; add some")
        files = [members[split][name] for name in classes]
        arrays[f"{split}_images"] = np.stack([images[file] for each in files for file in each])
        labels = np.arange(len(classes), dtype=np.uint8)
        arrays[f"{split}_labels"] = labels.repeat(list(map(len, files)))
    return arrays


def _refuse_empty_classes(root: Path, members: dict[str, dict[str, list[PurePath]]]) -> None:
    """Dropping one would silently renumber the classes after it."""
    used = {
        next(folder for folder in reversed(file.parents) if folder.name == name)
        for split in members.values()
        for name, files in split.items()
        for file in files
    }
    for folder in _folders(root):
        if folder not in used and folder.parent in {each.parent for each in used}:
            raise InputError(f"the class folder {root / folder} has no images; fill or remove it")


def _folders(root: Path) -> list[PurePath]:
    if root.is_dir():
        names = [os.path.relpath(folder, root) for folder, *_ in os.walk(root, followlinks=True)]
    else:
        with tarfile.open(root) as packed:
            names = [member.name for member in packed if member.isdir()]
    folders = (PurePath(unicodedata.normalize("NFC", name)) for name in names)
    return sorted(folder for folder in folders if folder.name and not _is_hidden(folder))


def _classes(root: Path, files: list[PurePath]) -> dict[str, dict[str, list[PurePath]]]:
    """The files of each split and class."""
    nested = [file for file in files if len(file.parts) > 1]
    depth = 0  # an archive usually wraps everything in one folder
    while nested and all(len(f.parts) > depth + 2 for f in nested):
        if len({file.parts[depth] for file in nested}) > 1:
            break
        depth += 1
    folders = {file.parts[depth].lower() for file in nested}
    is_split = "train" in folders and any(len(file.parts) > depth + 2 for file in nested)
    if is_split and "test" not in folders:
        raise InputError(f"{root} has train/ but no test/; add it, or name the train folder itself")

    members: dict[str, dict[str, list[PurePath]]] = {s: defaultdict(list) for s in _SPLITS}
    for file in nested:
        folder, *below = file.parts[depth:]
        if not is_split:
            seen = sum(len(members[split][folder]) for split in _SPLITS)
            members["test" if seen % 5 == 4 else "train"][folder].append(file)
        elif folder.lower() in members and len(below) > 1:
            members[folder.lower()][below[0]].append(file)
    return members


def _files(root: Path) -> Iterator[tuple[PurePath, bytes]]:
    try:
        for count, (name, content) in enumerate(_loose(root) if root.is_dir() else _packed(root)):
            if count == MOST_IMAGES:
                raise InputError(f"{root} is past the limit of {MOST_IMAGES:,} images; use fewer")
            yield PurePath(unicodedata.normalize("NFC", name)), content
    except (tarfile.TarError, EOFError):
        raise InputError(f"{root} is neither a folder nor a whole tar archive; unpack it") from None
    except OSError as error:
        raise InputError(f"cannot read {root}: {error.strerror or error}; check the path") from None


def _loose(root: Path) -> Iterator[tuple[str, bytes]]:
    for folder, _, files in os.walk(root, followlinks=True):
        for path in (Path(folder, file) for file in files):
            if _is_image(name := path.relative_to(root)):
                yield str(name), path.read_bytes()


def _packed(root: Path) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(root) as packed:
        for member in packed:
            if _is_image(PurePath(member.name)) and (content := packed.extractfile(member)):
                yield member.name, content.read()


def _is_image(name: PurePath) -> bool:
    return name.suffix.lower() in _SUFFIXES and not _is_hidden(name)


def _is_hidden(name: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX", "__pycache__", "@eaDir")) for part in name.parts)


def _decoded(path: Path, content: bytes) -> Array:
    from PIL import Image, ImageOps

    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
        if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
            image = Image.fromarray((np.asarray(image) // 257).astype(np.uint8))
        on_black = Image.alpha_composite(
            Image.new("RGBA", image.size, "black"), image.convert("RGBA")
        )
        square = ImageOps.fit(on_black.convert("RGB"), (SIDE, SIDE))
    except (OSError, ValueError, Image.DecompressionBombError):
        raise InputError(f"{path} cannot be read as an image; replace or remove it") from None
    return np.asarray(square).transpose(2, 0, 1)

import gzip
import hashlib

import numpy as np
import pytest

from labtui_engine import InputError, paths
from labtui_engine.stimuli import digits
from tests.helpers import shared

load = digits.load_digits


@pytest.fixture
def mirror(served, monkeypatch):
    """A three-image MNIST, which the checksums are set to expect."""
    checksums = {}
    for name in digits.FILES["mnist"]:
        content = bytes(16) + bytes([200]) * 3 * 784 if "images" in name else bytes(8) + b"\1\2\3"
        (served / f"{name}.gz").write_bytes(gzip.compress(content))
        checksums[name] = hashlib.md5(content).hexdigest()
    monkeypatch.setitem(digits.FILES, "mnist", checksums)
    return served


def test_quick_digits_are_balanced_and_disjoint():
    train, test = load("mnist-5k")
    assert np.bincount(train.labels).tolist() == [400] * 10
    assert np.bincount(test.labels).tolist() == [100] * 10
    assert not {image.tobytes() for image in train.images} & {i.tobytes() for i in test.images}


def test_full_mnist_passes_its_checksums(monkeypatch):
    monkeypatch.setenv("LABTUI_DATA", str(shared("data/mnist").parent))
    train, test = load("mnist")
    assert train.images.shape == (60_000, 1, 32, 32)
    assert test.labels[:5].tolist() == [7, 2, 1, 0, 4]


@pytest.mark.usefixtures("mirror")
def test_downloads_then_notices_later_damage():
    assert load("mnist").test.labels.tolist() == [1, 2, 3]
    stored = paths.data() / "mnist" / "train-images-idx3-ubyte.gz"
    stored.write_bytes(stored.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"train-images-idx3-ubyte\.gz is damaged; replace it"):
        load("mnist")


def test_a_wrong_download_is_not_kept(mirror):
    (mirror / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(b"something else"))
    with pytest.raises(InputError, match="failed its checksum"):
        load("mnist")
    assert not list((paths.data() / "mnist").iterdir())


def test_without_a_download_it_says_what_to_put_where(mirror):
    (mirror / "t10k-labels-idx1-ubyte.gz").unlink()
    with pytest.raises(InputError, match=rf"put train-images.*ubyte\.gz in {paths.data()}/mnist"):
        load("mnist")

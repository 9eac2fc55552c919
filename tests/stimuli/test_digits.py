import gzip
import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
from scipy.stats import norm

from labtui_engine import InputError, paths
from labtui_engine.seeds import Seeds
from labtui_engine.stimuli import digits
from labtui_engine.stimuli.source import DigitPair, degrade, generator
from tests.helpers import shared

CPU = torch.device("cpu")
load = digits.load_digits.__wrapped__  # past the cache in memory


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server on loopback with a three-image MNIST, which the checksums are set to expect."""
    folder, checksums = tmp_path / "mirror", {}
    folder.mkdir()
    for name in digits.FILES["mnist"]:
        content = bytes(16) + bytes([200]) * 3 * 784 if "images" in name else bytes(8) + b"\1\2\3"
        (folder / f"{name}.gz").write_bytes(gzip.compress(content))
        checksums[name] = hashlib.md5(content).hexdigest()
    monkeypatch.setitem(digits.FILES, "mnist", checksums)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("LABTUI_MNIST_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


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


def test_contrast_dims_towards_black_and_noise_is_clipped():
    pixels = torch.tensor([0, 255], dtype=torch.uint8).repeat(100_000, 1)
    assert degrade(pixels, 0.25, 0.0, generator(0, CPU))[0].tolist() == pytest.approx([-1, -0.5])
    background = degrade(pixels, 1.0, 4.0, generator(0, CPU))[:, 0]
    assert (background == -1).float().mean() == pytest.approx(0.5, abs=0.01)
    assert (background == 1).float().mean() == pytest.approx(norm.sf(2 / 4), abs=0.01)


def test_an_epoch_shows_each_image_of_the_pair_once(recipe):
    clean = recipe.stimuli.model_copy(update={"contrast": (1, 1), "noise": (0, 0)})
    source = DigitPair(recipe.model_copy(update={"stimuli": clean}), Seeds(0, 3), CPU)
    images, classes = source.training_block(0, 25)
    shown = images.flatten(0, 1).add(1).mul(127.5).round().byte().numpy()
    train = load("mnist-5k").train
    for label, digit in enumerate(source.digits):
        expected = sorted(image.tobytes() for image in train.images[train.labels == digit])
        assert sorted(image.tobytes() for image in shown[classes.flatten() == label]) == expected

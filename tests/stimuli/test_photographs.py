import io
import shutil
import tarfile

import numpy as np
import pytest
from PIL import Image

import labtui_engine
from labtui_engine import InputError
from labtui_engine.spec.library import load_preset
from labtui_engine.stimuli import cifar, folders
from labtui_engine.stimuli.images import md5
from labtui_engine.training.cohort import Cohort

COLOURS = {"cat": (200, 0, 0), "dog": (0, 0, 200)}


@pytest.fixture
def archive(served, monkeypatch):
    """The official layout, with one image in each batch."""
    path = served / "cifar-10-binary.tar.gz"
    with tarfile.open(path, "w:gz") as packed:
        for label, name in [(9, "test_batch"), *((n, f"data_batch_{n}") for n in (3, 1, 5, 2, 4))]:
            member = tarfile.TarInfo(f"cifar-10-batches-bin/{name}.bin")
            member.size = 3073
            record = bytes([label] + [10] * 1024 + [20] * 1024 + [*range(32)] * 32)
            packed.addfile(member, io.BytesIO(record))
    monkeypatch.setattr(cifar, "MD5", md5(path.read_bytes()))
    return path


def photographs(root, count=10, splits=("",)):
    for split in splits:
        for name, colour in COLOURS.items():
            (root / split / name).mkdir(parents=True)
            for at in range(count):
                Image.new("RGB", (40, 32 + at), colour).save(root / split / name / f"{at}.png")
    return root


@pytest.mark.usefixtures("archive")
def test_cifar_downloads_then_notices_later_damage():
    train, test = cifar.load_cifar()
    assert (train.labels.tolist(), test.labels.tolist()) == ([1, 2, 3, 4, 5], [9])
    assert train.images[0, :, 5, 7].tolist() == [10, 20, 7]
    cifar.archive().write_bytes(b"cut short")
    with pytest.raises(InputError, match="is damaged; replace it"):
        cifar.load_cifar()


def test_a_wrong_download_is_not_kept(archive):
    archive.write_bytes(b"a login page")
    with pytest.raises(InputError, match="failed its checksum"):
        cifar.load_cifar()
    assert not list(cifar.archive().parent.iterdir())


def test_without_cifar_its_claims_are_not_run():
    claims = labtui_engine.run("webb-pe1-cifar", device="cpu").result.claims
    assert {(claim.verdict, claim.variant) for claim in claims} == {("not run", "shallow")}
    assert all(
        f"put cifar-10-binary.tar.gz in {cifar.archive().parent}" in c.reason for c in claims
    )


def test_folders_as_people_keep_them(tmp_path):
    root = photographs(tmp_path / "pets", count=5)
    for stray in ("README.txt", "cat/.DS_Store", "cat/._0.png", "dog/Thumbs.db"):
        (root / stray).write_text("no image")
    Image.new("L", (8, 8), 90).save(root / "cat" / "grey.JPG")
    Image.new("RGBA", (8, 8), (255, 255, 255, 0)).save(root / "cat" / "hidden.png")
    Image.fromarray(np.full((8, 8), 257 * 70, np.uint16)).save(root / "cat" / "sixteen.png")
    train, test = folders.load_folder(root)
    assert (train.labels.tolist(), test.labels.tolist()) == ([0] * 7 + [1] * 4, [0, 1])
    assert train.images[:, :, 9, 9].tolist() == [
        *[[200, 0, 0]] * 4,
        *([grey] * 3 for grey in (90, 0, 70)),
        *[[0, 0, 200]] * 4,
    ]


def test_an_archive_reads_like_its_folder(tmp_path):
    root = photographs(tmp_path / "pets", 3, ("Train", "Test", "val"))
    packed = shutil.make_archive(tmp_path / "pets", "gztar", tmp_path, "pets")
    loose, unpacked = folders.load_folder(root), folders.load_folder(tmp_path / packed)
    assert [split.labels.tolist() for split in loose] == [[0, 0, 0, 1, 1, 1]] * 2
    np.testing.assert_equal(loose, unpacked)


def test_a_cohort_follows_the_images_and_not_their_place(tmp_path):
    roots = [photographs(tmp_path / name, count) for name, count in (("a", 5), ("b", 5), ("c", 6))]
    recipes = [load_preset("webb-pe2-cifar", overrides={"data": str(r)}).recipe for r in roots]
    first, moved, changed = (Cohort(recipe, 0, "cpu").key for recipe in recipes)
    assert first == moved != changed


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda root: shutil.rmtree(root), "cannot read"),
        (lambda root: (root / "test").rename(root / "val"), "train/ but no test/"),
        (lambda root: shutil.rmtree(root / "test/dog"), "no test images of 'dog'"),
        (lambda root: (root / "train/bird").mkdir(), "train/bird has no images; fill or remove"),
        (lambda root: (root / "train/cat/phone.HEIC").write_text("?"), "HEIC cannot be read"),
        (lambda root: [shutil.rmtree(each) for each in root.glob("*/dog")], "1 class"),
        (lambda root: [shutil.rmtree(each) for each in root.iterdir()], "has no images"),
        (lambda root: (root / "train/cat/0.png").write_text("?"), r"0\.png cannot be read"),
        (lambda root: shutil.rmtree(root) or root.write_text("?"), "neither a folder nor"),
    ],
)
def test_a_bad_folder_names_its_fault(tmp_path, spoil, message):
    spoil(root := photographs(tmp_path / "pets", 2, ("train", "test")))
    with pytest.raises(InputError, match=message):
        folders.load_folder(root)


def test_a_resnet_learns_from_a_folder_and_is_lesioned_at_its_own_sites(tmp_path):
    small = {"channels": 2, "latent": 4, "epochs": 3, "batch_size": 8, "settings.noise": 0.5}
    overrides = small | {"data": str(photographs(tmp_path / "pets", 30))}
    run = labtui_engine.lesion(
        "webb-pe2-cifar", site="stack2", ablate=1, networks=2, trials=120, overrides=overrides
    )
    intact, lesioned = run.result.tables["overall"]
    assert intact["d_prime"] > 1
    assert lesioned["d_prime"] == 0

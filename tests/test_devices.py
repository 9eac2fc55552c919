import os
from types import SimpleNamespace

import pynvml
import pytest
import torch

from labtui_engine import InputError, devices


@pytest.fixture
def three_cards(monkeypatch):
    """Card 0 is busy, card 1 idle but full, and card 2 free but old."""
    loads, used = [90, 0, 5], [10, 75, 2]
    fakes = {
        "nvmlInit": lambda: None,
        "nvmlShutdown": lambda: None,
        "nvmlSystemGetCudaDriverVersion": lambda: 12040,
        "nvmlDeviceGetCount": lambda: 3,
        "nvmlDeviceGetHandleByIndex": lambda card: card,
        "nvmlDeviceGetUUID": lambda card: f"GPU-{card}abc",
        "nvmlDeviceGetName": lambda card: f"card {card}",
        "nvmlDeviceGetCudaComputeCapability": lambda card: (7, 0) if card == 2 else (9, 0),
        "nvmlDeviceGetUtilizationRates": lambda card: SimpleNamespace(gpu=loads[card]),
        "nvmlDeviceGetMemoryInfo": lambda card: SimpleNamespace(used=used[card], total=80),
    }
    for name, fake in fakes.items():
        assert hasattr(pynvml, name)
        monkeypatch.setattr(pynvml, name, fake)
    monkeypatch.setattr(devices, "torch_cuda", lambda: "12.8")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@pytest.mark.usefixtures("three_cards")
@pytest.mark.parametrize(
    ("visible", "chosen"),
    [(None, [2]), ("0,1", [1]), ("2,0", [0]), ("GPU-0a,GPU-2", [1]), ("0,7,2", [0]), ("", [])],
)
def test_auto_takes_the_least_busy_visible_gpu(monkeypatch, visible, chosen):
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert devices.choose_gpus("auto") == chosen


@pytest.mark.usefixtures("three_cards")
def test_named_gpus_must_exist():
    assert devices.choose_gpus("cuda:2,0") == [2, 0]
    assert devices.choose_gpus("cpu") == []
    with pytest.raises(InputError, match="cuda:0 to cuda:2"):
        devices.choose_gpus("cuda:3")


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"a/b/cpu.max": "max 100000"}, 64),
        ({"a/b/cpu.max": "max 100000", "a/cpu.max": "350000 100000"}, 3),
        ({"cpu.max": "50000 100000"}, 1),
        ({"cpu,cpuacct/c/cpu.cfs_quota_us": "200", "cpu,cpuacct/c/cpu.cfs_period_us": "100"}, 2),
        ({"cpu,cpuacct/c/cpu.cfs_quota_us": "-1", "cpu,cpuacct/c/cpu.cfs_period_us": "100"}, 64),
    ],
)
def test_cores_respect_affinity_and_control_groups(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": "4:cpu,cpuacct:/c\n0::/a/b"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert devices.usable_cores(tmp_path) == cores


def test_we_know_whether_torch_has_cuda():
    assert devices.torch_cuda() == torch.version.cuda


@pytest.mark.usefixtures("three_cards")
def test_a_driver_that_is_too_old_leaves_the_cpu(monkeypatch):
    monkeypatch.setattr(devices, "torch_cuda", lambda: "13.0")
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    assert devices.choose_gpus("auto") == []
    with pytest.raises(InputError, match=r"needs CUDA 13\.0, and the driver has CUDA 12"):
        devices.choose_gpus("cuda")


@pytest.mark.usefixtures("three_cards")
def test_a_card_that_is_too_old_is_passed_over(monkeypatch):
    monkeypatch.setattr(devices, "torch_cuda", lambda: "13.0")
    monkeypatch.setattr(pynvml, "nvmlSystemGetCudaDriverVersion", lambda: 13000)
    assert devices.choose_gpus("auto") == devices.choose_gpus("cuda:1") == [1]
    with pytest.raises(InputError, match="card 2 is too old"):
        devices.choose_gpus("cuda:1,2")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2")
    assert devices.choose_gpus("auto") == []


@pytest.mark.usefixtures("three_cards")
def test_a_torch_without_cuda_leaves_the_gpus_alone(monkeypatch):
    monkeypatch.setattr(devices, "torch_cuda", lambda: None)
    assert devices.choose_gpus("auto") == []
    with pytest.raises(InputError, match="no CUDA"):
        devices.choose_gpus("cuda")


def test_a_big_server_is_not_taken_whole(monkeypatch):
    monkeypatch.setattr(devices, "usable_cores", lambda: 128)
    assert devices.default_workers() == 8

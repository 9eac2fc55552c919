from queue import Queue

import psutil
import pytest

import labtui_engine
from labtui_engine.runs.bench import Bench
from labtui_engine.runs.lesion_request import lesion_request, with_settings
from tests.helpers import PRESET, TINY, until

OPTIONS = {"networks": 4, "overrides": TINY, "device": "cpu", "workers": 2}


@pytest.mark.usefixtures("finished")
def test_only_the_newest_question_is_answered_and_as_the_cli_would(home):
    request, answers = lesion_request(PRESET, ["conv1:gain=0.5"], **OPTIONS), Queue()
    bench = Bench(request, answers.put)
    for lesion in ("conv2:gain=0.5", "fc1:gain=0.5", "conv1:noise=1sd+z:ablate=0.5"):
        bench.ask(with_settings(request, lesions=[lesion]).preset.settings)
    first, final = answers.get(timeout=120), answers.get(timeout=120)
    assert [(a.question, a.networks, a.final) for a in (first, final)] == [(3, 2, 0), (3, 4, 1)]
    assert len(list((home / "runs").iterdir())) == 1

    family = psutil.Process().children(recursive=True)
    workers = [each for each in family if "labtui_engine.runs.bench_worker" in each.cmdline()]
    assert len(workers) == 3
    bench.close()
    until(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers), 10)
    assert final.tables == labtui_engine.lesion(lesions=lesion, **OPTIONS).result.tables

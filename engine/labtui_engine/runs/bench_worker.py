"""The process behind the lesion bench: a line of JSON in, a line or two of JSON out."""

import json
import os
import select
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from labtui_engine.errors import LabError
from labtui_engine.runs.bench import Answer
from labtui_engine.runs.executor import LocalExecutor
from labtui_engine.runs.lab import family, observer
from labtui_engine.runs.options import Options
from labtui_engine.spec.preset import Preset, parse_preset
from labtui_engine.studies.protocol import Task, find_protocol
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.lessons import load_materials


def serve(preset: Preset, options: Options) -> None:
    load_materials(preset.recipe)
    executor = LocalExecutor(preset, options.device, options.workers)
    respond, analyse = (find_protocol(preset, name) for name in ("respond", "analyse"))
    cohort: Cohort[Any] = Cohort(preset.recipe, options.seed, executor.device)
    everyone, first = range(preset.networks), max(executor.workers, 2) * family(cohort).together
    rounds = [some for some in (everyone[:first], everyone[first:]) if some]

    with cohort.in_use():
        for question in _latest_questions():
            settings = preset.settings.model_validate(question["settings"])
            task = partial(_respond, cohort, partial(respond, settings=settings))
            responses: dict[int, Any] = {}
            for networks in rounds:
                try:
                    for shard in executor.map(task, networks, family(cohort).together):
                        responses |= shard
                except LabError as error:
                    _send(Answer(question=question["question"], error=str(error)))
                    break
                findings = analyse(responses, settings)
                _send(
                    Answer(
                        question=question["question"],
                        networks=len(responses),
                        final=networks is rounds[-1],
                        tables=findings.rows(),
                        views=findings.views,
                        notes=findings.notes,
                    )
                )
                if _more_asked():
                    break


def _respond(cohort: Cohort[Any], respond: Task[Any], networks: list[int]) -> dict[int, Any]:
    return {network: respond(observer(cohort, network)) for network in networks}


def _send(answer: Answer) -> None:
    print(answer.model_dump_json(), flush=True)


def _more_asked() -> bool:
    return bool(select.select([sys.stdin], [], [], 0)[0])


def _latest_questions() -> Iterator[dict[str, Any]]:
    """Skips any question that a newer one has overtaken. Ends when the asker goes away."""
    received = b""
    while chunk := os.read(sys.stdin.fileno(), 2**16):
        received += chunk
        if received.endswith(b"\n") and not _more_asked():
            yield json.loads(received.splitlines()[-1])
            received = b""


if __name__ == "__main__":
    serve(parse_preset(json.loads(sys.argv[1])), Options.model_validate_json(sys.argv[2]))

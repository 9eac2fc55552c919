"""The model that `--model` names. It is tried in another process, so this one loads no torch."""

import json
from collections.abc import Iterable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any, cast

from labtui_engine.errors import InputError
from labtui_engine.runs.processes import spawn
from labtui_engine.spec.base import validate
from labtui_engine.spec.documents import merged
from labtui_engine.spec.own import split_reference
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.preset import schema
from labtui_engine.spec.recipe import ImageRecipe


class NamedModel:
    def __init__(self, reference: str) -> None:
        self.file, name = split_reference(reference)
        self.reference = f"{self.file}:{name}"
        self._checker: Popen[str] | None = None

    def __del__(self) -> None:
        if checker := getattr(self, "_checker", None):
            checker.kill()
            for pipe in (checker.stdin, checker.stdout):
                with suppress(OSError):
                    pipe.close()

    def put_in(self, document: dict[str, Any], overrides: Iterable[str]) -> dict[str, Any]:
        """The preset with this model as its encoder."""
        from labtui_engine.stimuli.data import model_arguments  # which loads NumPy

        kind: Any = schema(document).model_fields["recipe"].annotation
        recipe = validate(kind, document.get("recipe", {}))
        if not isinstance(recipe, ImageRecipe | PatternRecipe):
            raise InputError("this preset's networks have no encoder to replace; choose another")
        unused = {"kind": "small-encoder", "blocks": 1} if isinstance(recipe, ImageRecipe) else {}
        offered = model_arguments(recipe)
        model = self._ask(offered)
        taken = {"channels": model["channels"], "latent": model["own"]["latent"]}
        asked = {key.rpartition(".")[2] for key in overrides if not key.startswith("cohorts.")}
        notes = [
            f"{model['own']['name']} takes no `{key}`, so setting that did not change it."
            for key, value in taken.items()
            if key in asked and value != offered[key]
        ]
        notes = [*document.get("notes", ()), *notes]
        return merged(document, {"recipe": {"model": model | unused}, "notes": notes})

    def _ask(self, offered: dict[str, int]) -> dict[str, Any]:
        self._checker = self._checker or spawn(
            "labtui_engine.runs.model_check",
            self.reference,
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
        )
        with suppress(BrokenPipeError):
            print(json.dumps(offered), file=cast(IO[str], self._checker.stdin), flush=True)
        if not (line := cast(IO[str], self._checker.stdout).readline()):
            raise InputError(f"{self.file.name} ended the process that loaded it; try it alone")
        answer: dict[str, Any] = json.loads(line)
        if "error" in answer:
            raise InputError(answer["error"])
        return answer

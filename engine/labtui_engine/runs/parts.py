"""Conducting the parts of a replication or a sweep in turn."""

import time
import traceback
from contextlib import AbstractContextManager

from labtui_engine.errors import LabError, in_brief
from labtui_engine.runs.events import EventLog
from labtui_engine.runs.folder import Run
from labtui_engine.runs.provenance import write_provenance
from labtui_engine.runs.study import conduct
from labtui_engine.runs.sweeps import describe


def conduct_parts(run: Run, ending: AbstractContextManager[object]) -> None:
    """A part that has finished is kept, so a resumed run goes on where it stopped.

    `ending` is held while the run is being stopped, when a worker's death is no failure.
    """
    write_provenance(run)
    parts = run.parts
    for at, part in enumerate(parts, start=1):
        if not part.complete:
            name = describe(part.about.point) or part.path.name
            _attempt(part, name, EventLog(run.path / "events", f"{at}/{len(parts)} {name}"), ending)


def _attempt(
    part: Run, name: str, events: EventLog, ending: AbstractContextManager[object]
) -> None:
    whole = part.whole.about  # `resume` may have moved the run to another device
    place = {"device": whole.device, "workers": whole.workers, "slurm": whole.slurm}
    part.about = part.about.model_copy(update=place)
    (part.path / "status.json").unlink(missing_ok=True)  # that of an earlier attempt
    started = time.monotonic()
    try:
        conduct(part, events)
    except OSError:
        raise  # such as a full disk, which the next part would meet too
    except Exception as error:
        with ending:
            if not isinstance(error, LabError):
                traceback.print_exc()
            events.note(f"{name} failed: {in_brief(error)}")
            part.write_status("failed", error=in_brief(error))
    else:
        part.write_status("finished", seconds=round(time.monotonic() - started))

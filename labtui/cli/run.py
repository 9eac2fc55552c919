from labtui.cli import options as o


def run(
    preset: o.PresetName,
    scale: o.Scale = "quick",
    networks: o.Networks = None,
    seed: o.Seed = 0,
    assignments: o.Assignments = None,
    device: o.Device = "auto",
    workers: o.Workers = None,
    detach: o.Detach = False,
    as_json: o.Json = False,
    _ascii: o.Ascii = False,
) -> None:
    """Train a preset's cohort, test it, and judge the paper's claims."""
    from labtui_engine.runs.launch import start
    from labtui_engine.runs.request import study_request

    shared = o.run_options(assignments, scale=scale, seed=seed, device=device, workers=workers)
    started = start(study_request(preset, networks, **shared))

    from labtui.cli.follow import follow

    follow(started, as_json, detach)

from labtui.cli import options as o
from labtui.cli import output


def presets(as_json: o.Json = False, _ascii: o.Ascii = False) -> None:
    """List the presets, with yours from LABTUI_HOME/presets."""
    from labtui_engine.spec.library import entry, preset_names

    entries = [entry(name)._asdict() for name in preset_names()]
    if as_json:
        output.show_json(entries)
        return

    from labtui.views.tables import table

    rows = [each | {"claims": len(each["claims"])} for each in entries]
    output.show(table(rows, ["name", "claims", "title"]))


def show(preset: o.PresetName, as_json: o.Json = False) -> None:
    """Print a preset as TOML, ready to copy and edit."""
    import tomllib

    from labtui_engine.spec.library import load_preset, whole_source

    load_preset(preset)
    source = whole_source(preset)
    output.show_json(tomllib.loads(source)) if as_json else print(source, end="")

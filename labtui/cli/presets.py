from labtui.cli import options as o
from labtui.cli import output


def presets(as_json: o.Json = False, _ascii: o.Ascii = False) -> None:
    """List the presets."""
    from labtui_engine.spec.library import built_in, load_document

    loaded = {name: load_document(name) for name in built_in()}
    if as_json:
        output.show_json(
            [
                {"name": name, "claims": [claim["id"] for claim in preset["claims"]]}
                | {key: preset[key] for key in ("title", "summary", "citation")}
                for name, preset in loaded.items()
            ]
        )
        return

    from labtui.views.tables import table

    rows = [{"name": n, "claims": len(p["claims"]), "title": p["title"]} for n, p in loaded.items()]
    output.show(table(rows, ["name", "claims", "title"]))


def show(preset: o.PresetName, as_json: o.Json = False) -> None:
    """Print a preset as TOML, ready to copy and edit."""
    import tomllib

    from labtui_engine.spec.library import load_preset, whole_source

    load_preset(preset)
    source = whole_source(preset)
    output.show_json(tomllib.loads(source)) if as_json else print(source, end="")

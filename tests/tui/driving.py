import re
import time


def screen_text(app):
    """What is on the screen now, as the terminal would get it."""
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def see(pilot, pattern, patience=120):
    """The screen, once it shows the pattern.

    It must show twice: new text is drawn at first in the room that the old text had.
    """
    deadline, shown = time.monotonic() + patience, False
    while True:
        text = screen_text(pilot.app)
        before, shown = shown, re.search(pattern, text)
        if before and shown:
            return text
        assert shown or time.monotonic() < deadline, f"{pattern!r} is not on the screen:\n{text}"
        await pilot.pause(0.05)


async def fill(pilot, **values):
    """Type into the fields whose keys end in these names."""
    for key, value in values.items():
        fields = pilot.app.screen.query("Field")
        next(field for field in fields if (field.name or "").split(".")[-1] == key).focus()
        await pilot.pause()
        await pilot.press("end", "ctrl+u", *str(value))

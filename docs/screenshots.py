"""Takes the screenshots in docs/screens from a real run: python -m docs.screenshots"""

import asyncio
import os
import tempfile
from pathlib import Path

from labtui.tui.app import LabApp
from tests.tui.driving import see

FOLDER = Path(__file__).with_name("screens")


async def main():
    app = LabApp()
    async with app.run_test(size=(80, 24)) as pilot:

        async def take(name, keys, sign):
            await pilot.press(*keys)
            await see(pilot, sign)
            await pilot.pause(0.3)
            app.save_screenshot(f"{name}.svg", str(FOLDER))

        await take("training", ["enter"], "training 5/8|training 6/8")
        await take("result", [], "Claims")
        await take("presets", ["escape"], "Last verdicts")
        await take("bench", ["b"], "done")


with tempfile.TemporaryDirectory() as home:
    os.environ |= {"LABTUI_HOME": home, "LOGNAME": "you"}
    FOLDER.mkdir(exist_ok=True)
    asyncio.run(main())

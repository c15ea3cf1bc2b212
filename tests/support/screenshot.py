"""Regenerate the README's screenshot from real replies with seeded dice: `python -m tests.support.screenshot`."""

import asyncio
import io
import random
import tempfile

from PIL import Image

from bot.demo import PARTY_STAT_LINES, get_public_message, start_simulated_server
from tests.support.browser import open_phone_page

MESSAGE_TEXTS_BY_COLUMN = (("force the door", "rope bridge"), ("Round 1",), ("Turn 1", "5 in 12"))


class DeterministicDice(random.Random):
    """A dice source that draws the same faces on every run."""

    def draw(self, count, sides):
        """Return `count` faces of a die with `sides` sides."""
        return self.choices(range(1, sides + 1), k=count)


async def play_screenshot_scene(simulation):
    """Send the commands and button clicks whose replies appear in the screenshot."""
    (brynn, wat, _), gm, channel = simulation.players.values(), simulation.gm, simulation.channel
    for name, player in simulation.players.items():
        await player.send_command(channel, "sheet create", name=name, stats=PARTY_STAT_LINES[name])
    await brynn.send_command(channel, "check", stat="str dc:2 # force the door")
    call = await gm.send_command(channel, "call", stat="dex # the rope bridge", needs="half")
    for player in (brynn, wat):
        await player.click_button(call.response, label="Roll")
    delve = get_public_message(await gm.send_command(channel, "delve", wanderers="1"))
    await brynn.click_button(delve, label="Light")
    await gm.click_button(delve, label="Next turn")
    fight = get_public_message(await gm.send_command(channel, "fight", foes="6 goblins; ogre"))
    for player in (brynn, wat):
        await player.click_button(fight, label="Attack")
    await brynn.send_command(channel, "odds", of="2d6+1>=9")


async def main():
    """Play the scene, capture its messages in Chromium, and write them to `docs/screenshot.png`."""
    dice, columns = DeterministicDice(5), []
    with tempfile.TemporaryDirectory() as temporary_directory:
        async with start_simulated_server(
            f"sqlite:///{temporary_directory}/demo.db", dice=lambda *_: dice
        ) as simulation:
            await play_screenshot_scene(simulation)
            async with (
                simulation.open_preview() as preview,
                open_phone_page(preview.url, 4000, device_scale_factor=2) as page,
            ):
                await page.get_by_text("5 in 12").last.wait_for()
                await page.wait_for_timeout(3000)  # for the chart
                messages = page.locator("#channel-message-list > *")
                for texts in MESSAGE_TEXTS_BY_COLUMN:
                    screenshots = [await messages.filter(has_text=text).last.screenshot() for text in texts]
                    columns.append([Image.open(io.BytesIO(screenshot)) for screenshot in screenshots])
    first_image = columns[0][0]
    height = max(sum(image.height for image in column) for column in columns)
    canvas = Image.new(
        "RGB", (len(columns) * first_image.width, height + 20), first_image.getpixel((first_image.width - 3, 3))
    )
    for column_index, column in enumerate(columns):
        top = 0
        for image in column:
            canvas.paste(image, (column_index * first_image.width, top))
            top += image.height
    canvas.save("docs/screenshot.png", optimize=True)


if __name__ == "__main__":
    asyncio.run(main())

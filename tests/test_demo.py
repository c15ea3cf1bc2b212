"""Test `tenfoot demo`: its console output, and its page in a browser."""

import asyncio
import re
import socket
import subprocess
import sys

import pytest
from playwright.async_api import expect

from tests.support.browser import CHROMIUM_PATH, open_phone_page


@pytest.fixture
async def demo_output(tmp_path):
    """Start `tenfoot demo`, and yield what it prints before it waits for Ctrl+C."""
    command = [sys.executable, "-m", "bot", "demo"]
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE, cwd=tmp_path)
    try:
        yield (await asyncio.wait_for(process.stdout.readuntil(b"nothing is kept"), 60)).decode()
    finally:
        process.terminate()
        assert await process.wait() == 0


async def wait_until_page_ready(page):
    """Wait until the preview in `page` is ready and no autocomplete request is loading."""
    await page.wait_for_function(
        "() => simcordPreview.ready && simcordPreview.commandPicker.autocomplete.state != 'loading'"
    )


async def test_the_demo_plays_a_short_evening(demo_output):
    assert "Brynn · STR 17 · DC 2 (Good) · force the door" in demo_output
    assert re.search(r"The group (succeeds|fails)", demo_output)
    assert re.search(r"Wat.*Thief.*Turn 1 · 10\smin.*Round 1.*Brynn (hits|misses) Skeleton", demo_output, re.S)
    assert "http://127.0.0.1:" in demo_output


@pytest.mark.skipif(not CHROMIUM_PATH, reason="needs Chromium on PATH")
async def test_a_player_types_a_check_and_each_clicks_attack_in_a_browser(demo_output):
    expect.set_options(timeout=30_000)
    async with open_phone_page(re.search(r"http://127\S+", demo_output)[0]) as page:
        messages = page.locator("#channel-message-list")
        await expect(messages).to_contain_text(re.compile("To act: (the foes, )?Brynn, Wat, Ysolde"))
        await page.locator("#channel-composer-input").press_sequentially("/check")
        await page.get_by_role("option").filter(has_text="Roll an ability").wait_for()
        await page.keyboard.press("Tab")
        await expect(page.locator(":focus")).not_to_have_id("channel-composer-input")
        await page.keyboard.type("wis dc:1")
        await wait_until_page_ready(page)
        await page.keyboard.press("Enter")
        await expect(messages).to_contain_text(re.compile(r"Brynn · WIS 10 · DC 1 \(Fair\).* · had a 26% chance", re.S))
        await expect(messages.get_by_text("had a 26% chance")).to_be_in_viewport(ratio=1)

        for name, still_waiting in (("Brynn", "Wat, Ysolde"), ("Wat", "Ysolde")):
            await page.get_by_label("Viewing as").select_option(label=f"{name}'s player")
            await wait_until_page_ready(page)
            await messages.get_by_role("button", name="Attack", exact=True).last.click()
            await expect(messages).to_contain_text(re.compile(f"To act: (the foes, )?{still_waiting}"))


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])
        result = subprocess.run([sys.executable, "-m", "bot", "demo", "--port", port], capture_output=True, text=True)
    assert result.returncode == 2 and port in result.stderr and "Traceback" not in result.stderr

"""Open pages in the Chromium on `PATH`, with a phone-sized viewport."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

CHROMIUM_PATH = shutil.which("chromium") or shutil.which("chromium-browser")


@asynccontextmanager
async def open_phone_page(url, height=844, **options):
    """Yield a page at `url` with a viewport 390 pixels wide. `options` go to Playwright's `new_page`."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM_PATH)
        page = await browser.new_page(viewport={"width": 390, "height": height}, **options)
        await page.goto(url)
        yield page
        await browser.close()

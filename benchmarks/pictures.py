"""Makes the README's pictures again, from the sample and a model-written story. It needs Chromium on the PATH.

python -m benchmarks.pictures
"""

import base64
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.deployment import deployment

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
_SHARPNESS = 1.5
_MARGIN = 10


def _save(page: Page, selector: str, name: str) -> None:
    """As WebP, which Chromium writes but Playwright does not ask for."""
    page.wait_for_load_state("networkidle")
    box = page.locator(selector).bounding_box()
    assert box, f"{page.url} shows no {selector}."
    clip = {
        "x": box["x"] - _MARGIN,
        "y": box["y"] - _MARGIN,
        "width": box["width"] + 2 * _MARGIN,
        "height": box["height"] + 2 * _MARGIN,
        "scale": _SHARPNESS,
    }
    asked = {"format": "webp", "quality": 70, "clip": clip, "captureBeyondViewport": True}
    picture = page.context.new_cdp_session(page).send("Page.captureScreenshot", asked)
    path = FOLDER / f"{name}.webp"
    path.write_bytes(base64.b64decode(picture["data"]))
    print(f"{path.name}: {path.stat().st_size // 1000} kB")


def _document(page: Page) -> None:
    page.set_viewport_size({"width": 1200, "height": 860})
    page.goto("/corpora/1/documents/?search=market")
    page.get_by_role("link", name="market-day").click()
    page.locator("#text .target:is(.torn, .unsure)").first.click()
    page.locator(".panel .support").first.wait_for()
    _save(page, "#reader", "document")


def _map(page: Page) -> None:
    page.set_viewport_size({"width": 1200, "height": 900})
    page.goto("/corpora/1/map/?word=charge.n")
    page.locator(".map .dots circle").first.wait_for()
    _save(page, ".map-card", "map")


def _agreement(page: Page) -> None:
    page.set_viewport_size({"width": 860, "height": 900})
    page.goto("/runs/1/reports/agreement/?split=train")
    page.locator("#agreement .chart svg").first.wait_for()
    _save(page, "#agreement", "agreement")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        installed.serve()
        installed.client()("corpora/sample/", {})
        installed.run("import_corpus", "Sample", "--add", "--text", FOLDER / "market-day.txt")
        installed.run("train", "Sample", "--workers", 1)
        session = {"name": "sessionid", "value": installed.browser().cookies["sessionid"], "url": installed.url}
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=installed.url, reduced_motion="reduce")
            page.set_default_timeout(120_000)
            page.context.add_cookies([session])  # type: ignore[list-item]
            for take in (_document, _map, _agreement):
                take(page)


if __name__ == "__main__":
    main()

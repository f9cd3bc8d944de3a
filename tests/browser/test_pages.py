"""Every kind of review page in headless Chromium. SPARKFIT names the binary; `chromium` must be on the path."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PROJECT = Path(__file__).resolve().parents[2]
ODD_NAMES = ["<b>R&D</b>", "=1+1", "../x", "夜間バッチ", "</script><img src=x>", "unbroken" * 20]
# The printable width of A4 at 96 pixels an inch.
PAPER = {"width": 718, "height": 1000}
PHONE = {"width": 390, "height": 800}

PAGES = {
    "plan": "plan scenarios/three-jobs.toml",
    "no-plan": "plan scenarios/does-not-fit.toml",
    "check": "check scenarios/three-jobs.toml",
    "batch": "batch scenarios/batch.csv",
    "compare": "compare scenarios/three-jobs.toml --hardware scenarios/servers.csv --growth 20%",
    "simulate": "simulate scenarios/nightly.toml --for 7d",
    "odd-plan": "plan odd.toml",
    "odd-simulate": "simulate odd.toml",
    "odd-batch": "batch odd.csv",
    "odd-compare": "compare odd.toml --hardware odd-hardware.csv",
    "fleet": "plan fleet.toml --effort 0.1",
    "large-batch": "batch large.csv --confidence 0",
}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    shutil.copytree(PROJECT / "scenarios", folder / "scenarios")
    shutil.copy(PROJECT / "benches/scenarios/fleet-yarn-share-1.toml", folder / "fleet.toml")
    jobs = "".join(f"[[jobs]]\nname = '{name}'\ntotal_cores = 9\nduration = '1h'\n" for name in ODD_NAMES)
    batch = "scenario,nodes,node_cores,node_memory,job,total_cores\n"
    files = {
        "odd.toml": f"[[nodes]]\ncount = 8\ncores = 16\nmemory = '64g'\n{jobs}",
        "odd.csv": batch + "".join(f"{name},4,16,64g,{name},20\n" for name in ODD_NAMES),
        "odd-hardware.csv": "name,cores,memory,hourly_price\n" + "".join(f"{name},16,64g,1\n" for name in ODD_NAMES),
        "large.csv": batch + "".join(f"s{n},{2 + n % 9},16,64g,etl,{10 + n % 70}\n" for n in range(10_000)),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


def write_page(desk, name):
    command = [os.environ["SPARKFIT"], *PAGES[name].split(), "--out", name]
    done = subprocess.run(command, cwd=desk, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return desk / name / "report.html"


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_small_quiet_and_fits_a_phone_and_paper(desk, browser, name):
    path = write_page(desk, name)
    assert path.stat().st_size < 5_000_000
    page, complaints, requests = browser.new_page(viewport=PHONE, offline=True), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
    assert overflow(page) == 0
    page.emulate_media(media="print")
    page.set_viewport_size(PAPER)
    assert overflow(page) == 0
    assert (complaints, requests) == ([], [path.as_uri()])
    if name.startswith("odd"):
        assert all(odd in page.inner_text("main") for odd in ODD_NAMES)
        assert page.locator("img").count() == 0


def test_a_table_sorts_by_number_with_missing_prices_last(desk, browser):
    page = browser.new_page(offline=True)
    page.goto(write_page(desk, "compare").as_uri())
    table = page.locator("table").first
    titles = table.locator("th").all_inner_texts()
    table.locator("th").nth(titles.index("nodes")).click()
    nodes = [int(cell) for cell in table.locator("td[data-label='nodes']").all_inner_texts()]
    assert len(nodes) > 3 and nodes == sorted(nodes)
    table.locator("th").nth(titles.index("cost")).click()
    assert table.locator("td[data-label='cost']").all_inner_texts()[-1] == "no price"

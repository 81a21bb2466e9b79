"""The report, as text and in a browser."""

import html
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from datetime import date, timedelta

import pytest

from analyzer.publish import timeline
from tests.stories import free_text, wrong_flag

MARKUP = "<script>alert(1)</script><img src=x.png> ![a](b.png) `<b>`"

# The report allows no script, so a page around it takes the measurements.
PROBE = """<iframe src="report.html" width="{width}" height="800" frameborder="0"></iframe><script>
onload = () => {{
  const view = frames[0], page = view.document, box = query => page.querySelector(query).getBoundingClientRect();
  const hidden = !page.querySelector(".detail").checkVisibility();
  page.querySelector(".lesson summary").click();
  document.title = JSON.stringify({{
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    background: +view.getComputedStyle(page.body).backgroundColor.match(/\\d+/)[0],
    ink: +view.getComputedStyle(page.body).color.match(/\\d+/)[0],
    bars: [box(".plot .first").height, box(".plot .repeat").height],
    sideBySide: box("#repeats").top == box("#causes").top,
    opens: hidden && page.querySelector(".detail").checkVisibility(),
    foreign: page.querySelectorAll("script, img, link, iframe, [src], [href]:not([href^='#'])").length,
    text: page.body.textContent,
  }});
}};
</script>"""


@pytest.fixture
def history(world, session):
    """A mended skill, two repeats, a fork, one session that followed the advice, and some friction."""
    world.clock = world.clock.replace(hour=12)
    session.load(world.skill("deploy", f"Run `shipit push --target <name>` {'wide' * 80} </pre><img src=y.png>\n"))
    for each in (session, world.session(), world.session()):
        wrong_flag(each)
        each.tool("Edit", file_path="a.py", fails="<tool_use_error>String to replace not found in file.")
    session.fork()
    (lesson,) = world.learn()
    advised = world.session()
    advised.told(f"{lesson.advice} [{lesson.id}]")
    advised.bash("shipit push --env staging", prints="pushed")
    world.learn()
    free_text(session, MARKUP)
    return lesson


def words(page):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", page, flags=re.S)).split())


def test_a_merged_lesson_counts_once(world):
    world.clock = world.clock.replace(hour=12)
    for module in ("yaml", "httpx"):
        session = world.session()
        session.bash("python3 job.py", fails=f"ModuleNotFoundError: No module named '{module}'")
        session.bash("uv run python3 job.py", prints="ok")
    world.learn()
    world.run("consolidate")
    text = words(world.run("report", "-o", "-").stdout)
    assert "Calls spent recovering 2 " in text and "first time: 1" in text and "repeat: 1" in text


def test_the_report_counts_what_was_measured(world, history):
    text = words(world.run("report", "-o", "-").stdout)
    for expected in (
        "2 times, a session repeated",
        "Calls spent recovering 3 6 s",
        "Repeated without advice 100% 2 of 2 chances",
        "Repeated with advice 0% 0 of 1 chance",
        "first time: 1",
        "repeat: 2",
        "Edit: text not found 3 times in 3 sessions",
        "`shipit push --env <name>`",
    ):
        assert expected in text


def test_a_report_can_be_of_one_project_and_leaves_out_the_forgotten(world, history):
    wrong_flag(world.session(world.root / "other"), "alpha")
    world.learn()
    assert "alpha" in world.run("report", "-o", "-").stdout
    world.run("forget", history.id)
    page = world.run("report", "--project", ".", "-o", "-").stdout
    assert "alert(1)" in page
    assert "alpha" not in page
    assert history.id not in page


def test_an_empty_report_says_what_to_do(world):
    assert world.run("report").stdout == f"{world.data / 'report.html'}\n"
    assert "skillmend replay" in words((world.data / "report.html").read_text())


@pytest.mark.parametrize("days", [0, 1, 6, 59, 60, 61, 400, 5000])
def test_a_timeline_holds_every_event_or_counts_it(days):
    start = date(2026, 1, 1)
    events = [(f"{start + timedelta(day)}T10:00:00Z", "repeat") for day in (0, days // 2, days)]
    chart = timeline.lay_out([*events, ("no date", "repeat")], until="")
    assert sum((bar.counts for bar in chart.bars), Counter())["repeat"] + chart.left_out == 3
    assert bool(chart.left_out) == (days == 5000)
    assert chart.ticks[-1] >= max(bar.counts.total() for bar in chart.bars)


@pytest.mark.parametrize(("width", "dark"), [(1200, False), (360, True)])
def test_the_report_in_a_browser(world, history, width, dark):
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    assert chromium, "CI needs Chromium on PATH"
    world.run("report", "-o", world.root / "report.html")
    (probe := world.root / "probe.html").write_text(PROBE.format(width=width))
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --allow-file-access-from-files" + " --no-sandbox" * (os.geteuid() == 0)
    command = [chromium, *flags.split(), f"--blink-settings=preferredColorScheme={int(not dark)}", "--dump-dom"]
    command += [f"--user-data-dir={world.root / 'profile'}", probe.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<title>(.*?)</title>", dom, re.S)[1]))
    assert (seen["background"] < 60, seen["ink"] > 200) == (dark, dark)
    assert (seen["overflow"], seen["foreign"], seen["opens"], seen["sideBySide"]) == (0, 0, True, width > 900)
    assert seen["bars"][1] == pytest.approx(2 * seen["bars"][0], abs=1)
    assert seen["bars"][0] > 20
    assert MARKUP.replace("`", "") in seen["text"]

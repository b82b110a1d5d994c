"""The annotator's page in Chromium. AXE_CORE names axe.min.js, from `npm install axe-core`."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.annotate.cast import exported, invite
from tests.annotate.test_running import COMPREHENSION, CONSENT, PRACTICE, QUESTION, START
from tests.installation import eventually

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=60_000)


@pytest.fixture
def open_page(browser, live_server):
    contexts, errors = [], []

    def open_link(person, **options):
        contexts.append(browser.new_context(**DESKTOP | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(live_server.url + person.path, wait_until="networkidle")
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert errors == []


def shown(page):
    return page.locator("#item .side p").inner_text()


def answers(study):
    return {row["response"]: row["content"] + row["emotion_fit"] for row in exported(study)}


def test_two_keys_rate_an_item_and_back_revises_it(racing_lab, open_page):
    study = racing_lab.study(2)
    page, given = open_page(invite(study)[0]), {}
    assert page.evaluate("document.documentElement.scrollHeight") == 800
    sizes = page.evaluate("performance.getEntries().map((entry) => entry.transferSize ?? 0)")
    assert 10_000 < sum(sizes) < 100_000
    page.keyboard.press("i")
    expect(page.locator(".guide")).to_be_hidden()
    first = shown(page)
    page.keyboard.type("721")
    page.keyboard.press("b")
    assert shown(page) == first and page.is_checked("[name=content][value='2']")
    for keys in ("00", "10", "21", "01", "11", "20", "21", "10"):
        given[shown(page)] = keys
        page.keyboard.type(keys)
    expect(page.locator("h1")).to_have_text("All done. Thank you!")
    assert len(given) == 8 and answers(study) == given
    page.keyboard.press("b")
    expect(page.locator("#revising")).to_be_visible()


def test_answers_outlast_a_lost_network_and_a_closed_tab(racing_lab, open_page):
    study = racing_lab.study(2)
    page = open_page(invite(study)[0])
    context, link = page.context, page.url
    context.set_offline(True)
    page.keyboard.type("2110")
    expect(page.locator("#notice")).to_contain_text("No connection")
    assert answers(study) == {}
    context.set_offline(False)
    expect(page.locator("#pace")).to_contain_text("2 of 8")
    expect(page.locator("#notice")).to_be_hidden()
    context.set_offline(True)
    page.keyboard.type("001")
    half_answered = shown(page)
    page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(link)
    expect(page.locator("#pace")).to_contain_text("3 of 8")
    assert sorted(answers(study).values()) == ["00", "10", "21"]
    assert shown(page) == half_answered and page.is_checked("[name=content][value='1']")


def test_two_taps_rate_an_item_on_a_phone(racing_lab, open_page):
    study = racing_lab.study(1)
    page = open_page(invite(study)[0], **PHONE)
    page.tap("summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.tap("[name=content][value='1']")
    page.tap("[name=emotion_fit][value='0']")
    assert list(eventually(lambda: answers(study)).values()) == ["10"]


def test_the_form_works_without_javascript(racing_lab, open_page):
    study = racing_lab.study(1)
    page = open_page(invite(study)[0], java_script_enabled=False)
    first = shown(page)
    page.get_by_label("coherent and meaningful").check()
    page.get_by_label("no, it is not").check()
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#pace")).to_have_text("1 of 4")
    assert answers(study) == {first: "20"}


@pytest.mark.skipif("AXE_CORE" not in os.environ, reason="needs AXE_CORE")
@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, PHONE | {"color_scheme": "dark", "locale": "ja"}]
)
def test_axe_finds_nothing_on_any_of_the_annotators_pages(racing_lab, open_page, options):
    example = PRACTICE.replace("practice", "examples")
    study = racing_lab.study(1, START + CONSENT + QUESTION + example + PRACTICE + COMPREHENSION)
    page = open_page(invite(study, quota=1)[0], reduced_motion="reduce", **options)
    for choice in (None, "[value='2']", None, "[value=a]", "[value='1']", "the end"):
        page.wait_for_load_state("networkidle")
        page.evaluate(Path(os.environ["AXE_CORE"]).read_text())
        found = page.evaluate("axe.run()")["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
        if choice != "the end":
            if choice:
                page.check(f"[type=radio]{choice}")
            with page.expect_navigation():
                page.click("form .go")
    assert len(exported(study)) == 1

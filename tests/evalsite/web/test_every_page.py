"""AXE_CORE names axe.min.js, from `npm install axe-core`. With it, each page is checked in both schemes."""

import os
import re
from pathlib import Path

from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalsite.actions.forms import offered_actions
from tests.evalsite.web.site import fill, kind_of, walk

FORMS = [f"/do/{slug}/" for slug in offered_actions()]


def test_text_stays_text_and_fits_a_phone(transactional_db, live_server, browser, signed_in, tmp_path):
    fill(tmp_path, owner := signed_in("owner"))
    pages = walk(owner, "/")
    assert {address: page.status_code for address, page in pages.items() if page.status_code != 200} == {}
    assert [address for address, page in pages.items() if "<u id=hurt" in page.text] == []
    shown = {kind_of(address): address for address in reversed(pages)}
    assert {"job", "browse", "conversation", "study-remarks", "study-comparisons"} <= {k[0] for k in shown}

    with browser.new_context(viewport={"width": 360, "height": 700}, base_url=live_server.url) as context:
        cookies = owner.cookies.items()
        context.add_cookies([{"name": k, "value": v.value, "url": live_server.url} for k, v in cookies])
        # Plots have tests of their own, and are slow to draw.
        context.route(re.compile("figure="), lambda route: route.fulfill(content_type="image/svg+xml"))
        page, problems = context.new_page(), []
        page.on("pageerror", lambda error: problems.append((page.url, error.message)))
        page.on("console", lambda said: said.type == "error" and problems.append((page.url, said.text)))
        for address in shown.values():
            page.goto(address)
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                problems.append((address, "scrolls sideways"))
            problems += [(address, *violation) for violation in _violations(page)]
    assert problems == []


def _violations(page):
    if axe := os.environ.get("AXE_CORE"):
        page.evaluate(Path(axe).read_text())
        for scheme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
            page.emulate_media(color_scheme=scheme)
            for each in page.evaluate("async (rules) => (await axe.run(rules)).violations", rules):
                yield scheme, each["id"], each["nodes"][0]["html"]


def test_a_viewer_is_offered_nothing_that_would_be_refused(signed_in, tmp_path):
    fill(tmp_path, viewer := signed_in("viewer"))
    pages = walk(viewer, "/")
    assert len(pages) > 20
    for address, page in pages.items():
        assert page.status_code == 200, address
        assert address == "/account/" or 'method="post"' not in page.text, address


def test_more_of_everything_takes_no_more_queries(researcher, tmp_path):
    def queries(address):
        with CaptureQueriesContext(connection) as captured:
            researcher.get(address)
        return len(captured)

    fill(tmp_path, researcher, "first")
    addresses = ["/", "/datasets/", "/systems/", "/studies/", "/jobs/", "/account/", *FORMS]
    before = {address: queries(address) for address in addresses}
    fill(tmp_path, researcher, "second")
    assert {address: queries(address) for address in addresses} == before

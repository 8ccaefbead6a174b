import os
import shutil

import pytest

# So that the browser itself asks no other host.
QUIET = [
    "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip


@pytest.fixture(scope="module")  # Playwright's event loop must not outlast these tests
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        sandbox = os.geteuid() != 0
        yield driver.chromium.launch(executable_path=program, args=QUIET, chromium_sandbox=sandbox)


@pytest.fixture
def visit(browser):
    """Opens a page. It may not fail, break its policy, raise a dialog or ask anyone else."""
    context, faults = browser.new_context(viewport={"width": 1400, "height": 900}), []
    context.set_default_timeout(60_000)

    def open_page(address):
        page, own = context.new_page(), str(address).partition("#")[0]

        def check(route):
            if route.request.url.startswith(own):
                return route.continue_()
            faults.append(route.request.url)
            return route.abort()

        page.route("**/*", check)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.goto(str(address))
        return page

    yield open_page
    context.close()
    assert faults == []

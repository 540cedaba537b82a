"""The book that `make book` built, in Debian's Chromium and Firefox.

Loading a page costs more than checking it, so tests share tabs and pages where they can.
"""

import re
import shutil
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def roots(html):
    """The book's address as a file, and under a sub-path of a server."""
    handler = partial(SimpleHTTPRequestHandler, directory=html.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {
            "file": f"{html.as_uri()}/",
            "server": f"http://127.0.0.1:{server.server_port}/html/",
        }
        server.shutdown()


class Reader:
    """Opens pages in a browser, and notes each error and each request that leaves the book."""

    def __init__(self, browser, roots):
        self.roots, self.problems = roots, []
        self.has_touch = browser.browser_type.name == "chromium"
        self.context = cache(partial(browser.new_context, has_touch=self.has_touch))
        self.tab = cache(self.tab)

    def tab(self, name, scripts):
        page = self.context(java_script_enabled=scripts).new_page()

        def asked(request):
            inside = request.url.startswith((*self.roots.values(), "blob:", "data:"))
            if not inside and not re.fullmatch(r"http://127.0.0.1:\d+/favicon.ico", request.url):
                self.problems.append(f"a request for {request.url}")

        def logged(message):
            if message.type == "error" and "favicon" not in message.location["url"]:
                self.problems.append(f"{message.text} in {message.location['url']}")

        def failed(request):
            left = "ABORTED" in request.failure  # the test has left the page that asked
            if not left and (scripts or request.resource_type != "script"):
                self.problems.append(f"{request.url} failed")

        page.on("request", asked)
        page.on("console", logged)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("requestfailed", failed)
        return page

    def visit(self, path, origin="file", width=1400, scripts=True, tab="main"):
        """The page, loaded anew in place of the last one."""
        page = self.tab(tab, scripts)
        page.bring_to_front()  # Firefox animates no window behind another
        if page.url.partition("#")[0] == self.roots[origin] + path.partition("#")[0]:
            page.goto("about:blank")  # or a link to an anchor would only scroll
        page.set_viewport_size({"width": width, "height": 850})
        page.goto(self.roots[origin] + path)
        return page

    def shared(self, path):
        """The page on a phone, as earlier tests left it."""
        page = self.tab(path, True)
        page.bring_to_front()
        return self.visit(path, width=390, tab=path) if page.url == "about:blank" else page


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def readers(playwright, roots):
    """Each browser's `Reader`, started on demand. Firefox is driven through WebDriver BiDi."""
    browsers = []

    @cache
    def start(name):
        program, channel = {"chromium": (name, None), "firefox": ("firefox-esr", "moz-firefox")}[
            name
        ]
        assert shutil.which(program), f"install Debian's package {program}"
        kind = getattr(playwright, name)
        browsers.append(kind.launch(executable_path=shutil.which(program), channel=channel))
        return Reader(browsers[-1], roots)

    yield start
    for browser in browsers:
        browser.close()


def checked(reader):
    yield reader
    found, reader.problems = reader.problems, []
    assert not found


@pytest.fixture(params=["chromium", "firefox"])
def reader(request, readers):
    """Each browser in turn. The test fails if a page logs an error, or asks for another's file."""
    yield from checked(readers(request.param))


@pytest.fixture
def chromium(readers):
    """Chromium alone, which can also imitate touch, print, dark mode and a page without scripts."""
    yield from checked(readers("chromium"))

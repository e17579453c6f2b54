"""Drive JupyterLab in Chromium, whether a server is behind it or it is the browser edition."""

import re
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from support.tools import need

SITE = Path(__file__).parents[2] / "book" / "_build" / "html"
PATIENCE = 300  # Seconds. Only a failing test waits this long.
WIDGET = "application/vnd.jupyter.widget-view+json"
QUIET = ["--disable-gpu", "--disable-quic"]  # Playwright itself turns off background requests.


@contextmanager
def chromium():
    program = need("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


class Files(SimpleHTTPRequestHandler):
    """A plain file server, with the site below a path. `server.changed` overrides some files."""

    def translate_path(self, path):
        if not path.startswith("/some/path/"):
            return ""
        inside = path.removeprefix("/some/path").partition("?")[0]
        self.server.asked.append(inside)
        return str(self.server.changed.get(inside) or super().translate_path(inside))

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as server:
        server.asked, server.changed = [], {}
        server.url = f"http://127.0.0.1:{server.server_port}/some/path"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Notebook:
    """The notebook in front, once its kernel is ready."""

    def __init__(self, page, name, needs_kernel=True):
        self.page, self.name = page, name
        page.wait_for_function(
            """([name, needsKernel]) => {
                const panel = window.jupyterapp?.shell.currentWidget;
                return panel?.context?.path === name && panel.isRevealed && panel.context.isReady
                    && (!needsKernel || panel.sessionContext.session?.kernel?.status === "idle");
            }""",
            arg=[name, needs_kernel],
            polling=100,
        )
        self.panel = page.locator(".jp-NotebookPanel:visible")

    def do(self, script, given=None):
        """Run JavaScript, in which `panel` is the notebook's tab and `book` its content."""
        return self.page.evaluate(
            "async given => { const panel = jupyterapp.shell.currentWidget, book = panel.content;"
            f"{script} }}",
            given,
        )

    def cells(self):
        return self.do("return panel.model.toJSON().cells")

    def run_all(self):
        self.do("await jupyterapp.commands.execute('notebook:run-all-cells')")

    def run(self, source, at=None):
        """Write a cell, or add one at the end, and run it. Returns the text of its outputs."""
        at = self.do(
            """let [source, at] = given;
            if (at === null) {
                at = book.widgets.length;
                const cell = {cell_type: 'code', metadata: {trusted: true}};
                panel.model.sharedModel.insertCell(at, cell);
            }
            book.widgets[at].model.sharedModel.setSource(source);
            book.activeCellIndex = at;
            book.deselectAll();
            await jupyterapp.commands.execute('notebook:run-cell');
            return at""",
            [source, at],
        )
        return text_of(self.cells()[at])

    def type(self, at, text, delay=0):
        """Type at the end of a code cell."""
        self.do("book.activeCellIndex = given; await book.scrollToItem(given)", at)
        self.panel.locator(".jp-Cell.jp-mod-active .cm-content").click()
        self.page.keyboard.press("ControlOrMeta+End")
        self.page.keyboard.type(text, delay=delay)

    def unexpected_errors(self):
        return [
            (cell["source"], text_of(cell))
            for cell in self.cells()
            if "raises-exception" not in cell["metadata"].get("tags", [])
            and any("evalue" in it or it.get("name") == "stderr" for it in cell.get("outputs", []))
        ]

    def saved_cells(self, name):
        fetch = "jupyterapp.serviceManager.contents.get(given, {content: true, format: 'json'})"
        return self.do(f"return (await {fetch}).content.cells", name)

    def wait_until_saved(self):
        deadline = time.monotonic() + PATIENCE
        while self.saved_cells(self.name) != self.cells():
            assert time.monotonic() < deadline, "the notebook was not saved"
            self.page.wait_for_timeout(300)

    def expect_saved_pictures(self):
        """No widget shows its error. Each shows its picture, and says how to go on."""
        outputs = [output for cell in self.cells() for output in cell.get("outputs", [])]
        widgets = sum(WIDGET in output.get("data", {}) for output in outputs)
        errors = self.panel.get_by_text(re.compile("Error displaying widget|Loading widget"))
        expect(errors).to_have_count(widgets)
        expect(errors.locator("visible=true")).to_have_count(0)
        pictures = self.panel.locator(".affine-stand-in:visible")
        expect(pictures.filter(has_text="Run All Cells")).to_have_count(widgets)
        pictures.locator("svg").first.scroll_into_view_if_needed()
        expect(pictures.locator("svg").first).to_be_visible()

    def follow_a_link_to_the_source(self):
        link = "[the source](../src/affine_lessons/expr/trees.py#Add)"
        self.do(
            "panel.model.sharedModel.insertCell(0, {cell_type: 'markdown', source: given})", link
        )
        self.do("book.activeCellIndex = 0; await jupyterapp.commands.execute('notebook:run-cell')")
        self.panel.get_by_role("link", name="the source", exact=True).click()
        expect(self.page.locator(".jp-FileEditor:visible")).to_contain_text("import")
        assert self.do("return panel.context.contentsModel.writable") is False

    def move_a_slider(self):
        """Move the first slider, and wait for its picture to change. Returns `name = value`."""
        widget = self.panel.locator(".widget-vbox:has(.widget-slider)").first
        frame = widget.locator(".affine-frame").first
        before, handle = frame.inner_html(), widget.locator(".noUi-handle").first
        now, most = (float(handle.get_attribute(f"aria-value{it}")) for it in ("now", "max"))
        handle.press("ArrowRight" if now < most else "ArrowLeft")
        self.page.wait_for_function(
            "([frame, before]) => frame.innerHTML !== before", arg=[frame.element_handle(), before]
        )
        name = widget.locator(".widget-slider .widget-label").first.inner_text()
        return f"{name} = {now + 1 if now < most else now - 1:g}"


def text_of(cell):
    return "".join(
        "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))
        + output.get("evalue", "")
        for output in cell.get("outputs", [])
    )

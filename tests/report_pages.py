"""The report in a browser, used as a reader would."""

import shutil
from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import expect

expect.set_options(timeout=15_000)

_PIXELS = """(plot, [x, y]) => {
    const { xaxis, yaxis } = plot._fullLayout;
    const { left, top } = plot.getBoundingClientRect();
    return [left + xaxis._offset + xaxis.l2p(x), top + yaxis._offset + yaxis.l2p(y)];
}"""


class Report:
    """Any error, dialog or request for another file fails the test."""

    def __init__(self, browser, outdir, empty_folder, width=1200):
        empty_folder.mkdir()
        self.url = shutil.copy(outdir / "report.html", empty_folder / "alone.html").as_uri()
        self.page, self.faults = browser.new_page(viewport={"width": width, "height": 900}), []
        for event in ("pageerror", "console", "dialog"):
            self.page.on(event, lambda what: self.faults.append(what))
        own = ("data:", "blob:", self.url)
        self.page.on("request", lambda r: r.url.startswith(own) or self.faults.append(r.url))
        self.page.goto(self.url)
        self.page.wait_for_selector("#query:enabled")

    def close(self):
        self.page.close()
        assert not self.faults

    @property
    def address(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).fragment))

    @property
    def view(self):
        return self.page.locator("main > section:visible")

    @property
    def sections(self):
        return self.page.eval_on_selector_all("#top nav a", "all => all.map(a => a.hash.slice(6))")

    def go(self, **settings):
        """Returns the text of the view."""
        self.page.evaluate(
            """hash => new Promise((done) => {
                addEventListener("hashchange", done, { once: true });
                if (location.hash === hash) done();
                location.hash = hash;
            })""",
            f"#{urlencode(settings)}",
        )
        return self.view.inner_text()

    def search(self, query, title):
        self.page.fill("#query", query)
        self.page.keyboard.press("Enter")
        expect(self.view.locator("h2")).to_contain_text(title)

    def column(self, table, label):
        labels = self.page.locator(f"#table-{table} th").all_inner_texts()
        cells = f"#table-{table} tbody td:nth-child({labels.index(label) + 1})"
        return self.page.locator(cells).all_inner_texts()

    def plot(self, figure):
        """Scrolled to, and drawn."""
        plot = self.page.locator(f"#figure-{figure} .plot")
        plot.evaluate("plot => plot.scrollIntoView({ block: 'center' })")
        plot.locator(".nsewdrag").first.wait_for(state="attached")
        return plot

    def draw_all(self):
        figures = self.view.locator("figure").evaluate_all("all => all.map(f => f.id.slice(7))")
        return {name: self.plot(name) for name in figures}

    def point_at(self, figure, x, y):
        """Returns the label that appears."""
        plot = self.plot(figure)
        across, down = plot.evaluate(_PIXELS, [float(x), float(y)])
        self.page.mouse.move(across, down, steps=2)
        return plot.locator(".hovertext")

    def click(self):
        self.page.mouse.down()
        self.page.mouse.up()

    def save(self, block, format):
        with self.page.expect_download() as download:
            self.page.locator(f"#{block}").get_by_role("button", name=format, exact=True).click()
        return download.value.path()

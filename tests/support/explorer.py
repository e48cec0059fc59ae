"""Moving about the report in a browser, and reading what it shows."""

import re


def settled(page):
    page.wait_for_selector("#explorer:not([aria-busy])", state="attached")


def visit(page, address):
    page.goto(page.url.partition("#")[0] + address)
    settled(page)


def follow(page, link):
    link.click()
    settled(page)


def back(page):
    """Playwright's `go_back` never returns in Firefox when only the fragment changes."""
    page.evaluate("new Promise(done => { onpopstate = () => done(); history.back(); })")
    settled(page)


def told(page):
    """The ids of the planted stories that the explorer shows."""
    stories = page.locator("#pairs blockquote").all_text_contents()
    return [re.search(r"s\d{4}", story)[0] for story in stories]


def column(page, heading):
    """Of the effects table."""
    place = page.locator("#effects-table th").all_text_contents().index(heading) + 1
    return page.locator(f"#effects-table td:nth-child({place}) span").all_text_contents()


def bottom_of(element):
    box = element.bounding_box()
    return box["y"] + box["height"]


_FOLLOW_ALL = """async ([selector, step]) => {
  const text = (element) => element?.textContent.trim() ?? "";
  // Laying the replies out would take most of the time.
  const main = document.getElementById("main");
  main.hidden = true;
  const followed = [];
  const opened = new Map();
  const links = [...document.querySelectorAll(selector)].filter((_, at) => at % step === 0);
  for (const link of links) {
    if (!opened.has(link.hash)) {
      link.click();
      const explorer = document.getElementById("explorer");
      await new Promise((done) => {
        const watcher = new MutationObserver(() => explorer.ariaBusy || done(watcher.disconnect()));
        watcher.observe(explorer, { attributeFilter: ["aria-busy"] });
      });
      const side = (letter) => [...explorer.querySelectorAll(`.reply.side-${letter} > p.text`)];
      opened.set(link.hash, {
        tally: text(document.getElementById("tally")),
        a: side("a").map(text),
        b: side("b").map(text),
      });
    }
    const row = link.closest("tr");
    const headings = [...(row?.closest("table").tHead.rows[0].cells ?? [])].map(text);
    const cells = headings.map((name, at) => [name, [...row.cells[at].childNodes].map(text)]);
    const part = link.closest(".model, .answer");
    followed.push({
      ...opened.get(link.hash),
      address: link.hash,
      words: text(link),
      cells: Object.fromEntries(cells),
      caption: text(link.closest(".table")?.firstChild.nextSibling),
      sentence: text(link.closest(".finding")?.querySelector(".claim") ?? link.parentElement),
      model: text(part?.querySelector("h2, h3")?.firstChild),
    });
  }
  main.hidden = false;
  return followed;
}"""


def follow_all(page, within, step=1):
    """Click every `step`th link to replies, and return what stands beside it and what it opens.

    Each of a row's `cells` is a list: its text, and then any small print under it.
    """
    visit(page, "#effects")
    page.evaluate("for (const more = byId('more'); !more.hidden; ) more.click()")
    return page.evaluate(_FOLLOW_ALL, [f"{within} a[href^='#replies?']", step])


def number(text):
    text = text.replace("−", "-").replace(",", "")
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def averages(tally):
    """A's and then B's."""
    return list(map(number, re.search(r"A averages (\S+) and B (\S+)\. ", tally).groups()))

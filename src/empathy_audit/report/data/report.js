"use strict";
// Every value reaches the page through textContent, so none is ever read as markup.

const PAGE = 100;
const data = JSON.parse(document.getElementById("effects-data").textContent);
const byId = (id) => document.getElementById(id);

const rows = Array.from({ length: data.count }, (_, index) => {
  const row = {};
  for (const [key, values] of Object.entries(data.columns)) {
    row[key] = key in data.names ? data.names[key][values[index]] : values[index];
  }
  row.text = Object.keys(data.names).map((key) => row[key]).join(" ").toLowerCase();
  return row;
});

function signed(value) {
  if (value === null) return "–";
  const size = Math.abs(value);
  const digits = size >= 1e-6 && size < 0.001 ? size.toPrecision(2) : size.toFixed(size < 1 ? 3 : 2);
  return (value > 0 ? "+" : value < 0 ? "−" : "") + digits;
}

const varies = (key) => data.names[key].length > 1;
const columns = [
  ...["model", "condition"].filter(varies).map((key) => ({ key })),
  { key: "level", show: (row) => row.level + (row.parity ? "" : " ‡") },
  { key: "outcome" },
  { key: "estimate", title: "effect", show: (row) => signed(row.estimate) },
  {
    key: "ci_low",
    title: "95% interval",
    show: (row) =>
      row.ci_low === null ? "–" : `${signed(row.ci_low)} to ${signed(row.ci_high)}${row.too_few ? " †" : ""}`,
  },
  { key: "q", show: (row) => (row.q === null ? "–" : row.q < 0.001 ? "<0.001" : row.q.toFixed(3)) },
  { key: "verdict" },
  ...["setting", "task", "dimension"].filter(varies).map((key) => ({ key })),
  { key: "n_stories", title: "stories", show: (row) => row.n_stories.toLocaleString("en") },
];

const filters = {};
let limit = PAGE;

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

function draw() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const chosen = Object.entries(filters).filter(([, select]) => select.value);
  const matching = rows.filter(
    (row) =>
      chosen.every(([key, select]) => row[key] === select.value) &&
      words.every((word) => row.text.includes(word)),
  );
  const body = document.querySelector("#effects-table tbody");
  body.replaceChildren();
  for (const row of matching.slice(0, limit)) {
    const line = add(body, "tr");
    for (const { key, show } of columns) {
      const cell = add(line, "td", show ? show(row) : row[key]);
      cell.classList.toggle("n", !(key in data.names));
      cell.classList.toggle("long", cell.textContent.length > 32);
      cell.classList.toggle("found", (key === "estimate" || key === "verdict") && row.q !== null && row.q < 0.05);
    }
  }
  const [shown, all] = [Math.min(limit, matching.length), matching.length].map((n) => n.toLocaleString("en"));
  byId("shown").textContent = matching.length ? `Showing ${shown} of ${all}.` : "No effect matches.";
  byId("more").hidden = matching.length <= limit;
}

function sortBy(key, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const collator = new Intl.Collator("en", { numeric: true });
  const compare = key in data.names ? collator.compare : (a, b) => a - b;
  // An empty cell goes last in either direction.
  rows.sort((a, b) => (a[key] === null) - (b[key] === null) || sign * compare(a[key], b[key]));
  draw();
}

for (const { key, title } of columns) {
  const heading = add(document.querySelector("#effects-table thead tr"), "th");
  heading.scope = "col";
  heading.classList.toggle("n", !(key in data.names));
  add(heading, "button", title ?? key).addEventListener("click", () => sortBy(key, heading));
}

for (const key of Object.keys(data.names).filter(varies)) {
  const select = add(add(byId("filters"), "label", key[0].toUpperCase() + key.slice(1)), "select");
  select.name = key;
  select.add(new Option("all", ""));
  for (const name of data.names[key]) select.add(new Option(name, name));
  filters[key] = select;
}

byId("filters").addEventListener("input", () => {
  limit = PAGE;
  draw();
});
byId("more").addEventListener("click", () => {
  limit += 5 * PAGE;
  draw();
});
byId("model")?.addEventListener("input", ({ target }) => {
  for (const part of document.querySelectorAll("[data-model]")) {
    part.hidden = target.value !== "" && part.dataset.model !== target.value;
  }
  if (filters.model) filters.model.value = target.value;
  draw();
});
for (const link of document.querySelectorAll(".findings a")) {
  link.addEventListener("click", () => (document.querySelector(link.hash).open = true));
}
draw();

// On a narrow screen, wide figures are cut up and stacked, and a table's cells carry their headings.

function svg(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// `data-pieces` has lines of [left, top, right, bottom] boxes: see FoldingFigure in figures/style.py.
function fold(image, number) {
  const folded = svg(image.parentElement, "svg", { class: "folded", role: "img", "aria-label": image.alt });
  const [width, height] = image.dataset.size.split(" ");
  svg(svg(folded, "defs", {}), "image", { id: `unfolded-${number}`, href: image.src, width, height });
  let [widest, y] = [0, 0];
  for (const line of JSON.parse(image.dataset.pieces)) {
    let x = 0;
    for (const [left, top, right, bottom] of line) {
      const size = { width: right - left, height: bottom - top };
      const piece = svg(folded, "svg", { x, y, ...size, viewBox: [left, top, size.width, size.height].join(" ") });
      svg(piece, "use", { href: `#unfolded-${number}` });
      x += size.width;
    }
    widest = Math.max(widest, x);
    y += line[0][3] - line[0][1];
  }
  folded.setAttribute("viewBox", `0 0 ${widest} ${y}`);
}

function labelCells(table) {
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  for (const row of table.tBodies[0].rows) {
    for (const cell of row.cells) if (!cell.querySelector("a")) cell.dataset.label = headings[cell.cellIndex];
  }
}

function fitToPhone() {
  document.querySelectorAll("img[data-pieces]").forEach(fold);
  document.querySelectorAll(".table table").forEach(labelCells);
}

// The same width as in report.css.
const narrow = matchMedia("screen and (max-width: 40rem)");
if (narrow.matches) fitToPhone();
else narrow.addEventListener("change", fitToPhone, { once: true });

"use strict";

const byId = (id) => document.getElementById(id);
const { name, id, items, review } = JSON.parse(byId("packet").textContent);
const choices = [...byId("choices").children];
// The longest pause in a double tap. A rating sooner than this was not meant for the reply now shown.
const SETTLE_MS = 500;

// Each rater's work is kept apart, and the page asks who is rating whenever it opens.
const prefix = `empathy-audit/${id}/`;
const keyOf = (rater) => prefix + rater.normalize("NFC").toLowerCase();
const raters = new Map();
let work = null;
let kept = true;
let unsaved = false;
let stirred = 0;
let tapped = -Infinity;

function restore() {
  try {
    for (const key of Object.keys(localStorage).filter((each) => each.startsWith(prefix))) {
      if (kept) raters.set(key, JSON.parse(localStorage.getItem(key)));
    }
  } catch {
    kept = false;
  }
}

function keep() {
  raters.set(keyOf(work.rater), work);
  try {
    localStorage.setItem(keyOf(work.rater), JSON.stringify(work));
  } catch {
    kept = false;
  }
}

// A rating may be 0. One that was cleared is null.
const given = (rating) => typeof rating === "number";
const rated = ({ ratings }) => items.filter(({ item }) => given(ratings[item])).length;
const handOver = review ? "put it in the reviews folder" : "send it back";
const unrated = () => items.length - rated(work);

function askWho() {
  work = null;
  restore();
  byId("earlier").replaceChildren();
  for (const earlier of [...raters.values()].filter(rated)) {
    const textContent = `I am ${earlier.rater}: continue (${rated(earlier)} of ${items.length} rated)`;
    const button = Object.assign(document.createElement("button"), { type: "button", textContent });
    button.addEventListener("click", () => begin(earlier.rater));
    byId("earlier").append(button);
  }
  byId("rating").hidden = true;
  byId("start").hidden = false;
  byId("rater").value = "";
  byId("rater").focus();
}

function begin(rater) {
  restore();
  work = raters.get(keyOf(rater)) ?? { rater, at: 0, ratings: {} };
  byId("who").textContent = work.rater;
  byId("start").hidden = true;
  byId("rating").hidden = false;
  // A review's page may have been written again, with other replies.
  if (review) work.at = Math.max(0, items.findIndex(({ item }) => !given(work.ratings[item])));
  go(work.at);
  if (rated(work) && unrated()) show(`Welcome back, ${work.rater}. Your ratings so far are kept.`);
}

// Stories and replies are only ever set as textContent, so markup in them stays text.
function show(message = "") {
  const { item, person, story, reply, sentence, heard, alike } = items[work.at];
  byId("teller").textContent = `${work.at + 1}. What ${person || "someone"} said`;
  byId("story").textContent = story;
  const [before, ...rest] = sentence ? reply.split(sentence) : [reply];
  const mark = () => Object.assign(document.createElement("mark"), { textContent: sentence });
  byId("reply").replaceChildren(before, ...rest.flatMap((text) => [mark(), text]));
  byId("focus").hidden = !sentence;
  byId("asked").textContent = heard || "Rate this sentence alone. That holds for every reply that has it.";
  byId("sentence").textContent = [sentence, alike].filter(Boolean).join("\n");
  if (byId("number")) byId("number").value = work.ratings[item] ?? "";
  byId("progress").textContent = `${rated(work)} of ${items.length} rated`;
  for (const choice of choices) {
    choice.setAttribute("aria-pressed", work.ratings[item] === Number(choice.value));
  }
  [...byId("steps").children].forEach((step, at) => {
    const done = given(work.ratings[items[at].item]);
    step.classList.toggle("rated", done);
    step.setAttribute("aria-label", `${at + 1}, ${done ? "rated" : "not rated"}`);
    step.setAttribute("aria-current", at === work.at);
  });
  byId("previous").disabled = work.at === 0;
  byId("next").disabled = work.at === items.length - 1;
  byId("clear").disabled = !given(work.ratings[item]);
  byId("unrated").disabled = !unrated();
  const done = unrated() ? "" : `All rated. Save the file, then ${handOver}.`;
  const warning = kept ? "" : " This browser cannot keep your work: save before closing the page.";
  byId("message").textContent = ((message || done) + warning).trim();
}

function go(at) {
  const before = work.at;
  work.at = Math.max(0, Math.min(items.length - 1, at));
  keep();
  show();
  stirred = performance.now();
  (byId("number") ?? byId("item")).focus({ preventScroll: true });
  if (work.at !== before) scrollTo(0, 0);
}

// Each try that comes too soon starts the wait again, so no run of taps gets through.
function settled() {
  const waited = performance.now() - stirred >= SETTLE_MS;
  if (!waited) {
    stirred = performance.now();
    show("That came too soon to count for this reply. Read it, then choose.");
  }
  return waited;
}

function rate(value) {
  if (!settled()) return;
  const last = work.at === items.length - 1;
  work.ratings[items[work.at].item] = value;
  unsaved = true;
  tapped = performance.now();
  go(work.at + (given(value) ? 1 : 0));
  if (given(value) && last && unrated()) show(`${unrated()} not rated. Go to the next unrated, or save as it is.`);
}

function nextUnrated() {
  const order = items.map((_, step) => (work.at + 1 + step) % items.length);
  go(order.find((at) => !given(work.ratings[items[at].item])) ?? work.at);
}

// A leading apostrophe keeps a spreadsheet from reading a text as a formula.
const cell = (text) => `"${text.replace(/^(?=[\t\r]|\s*[=+\-@＝＋－＠])/, "'").replaceAll('"', '""')}"`;

function save() {
  const { rater, ratings } = work;
  const saved = new Date().toISOString();
  const texts = review ? Object.keys(items[0]).filter((column) => column !== "item") : [];
  const header = ["item", ...texts, ...(review ? ["value", "reviewer"] : ["rating", "rater"]), "saved"];
  // A review's file holds only what was decided, so a blank in it takes an earlier label back.
  const rows = items
    .filter(({ item }) => !review || item in ratings)
    .map((row) => [row.item, ...texts.map((column) => cell(row[column])), ratings[row.item] ?? "", cell(rater), saved]);
  const file = new Blob(["\ufeff", ...[header, ...rows].map((row) => `${row.join(",")}\r\n`)], { type: "text/csv" });
  const who = rater.replace(/[^\p{L}\p{M}\p{N}@]+/gu, "-");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = review ? `${name}.${who}.${saved.slice(0, 19).replace(/[-:]/g, "")}.csv` : `${name}-${who}.csv`;
  link.click();
  unsaved = false;
  const left = unrated() ? `, with ${unrated()} not rated` : "";
  show(`Saved ${link.download} to your downloads${left}. Now ${handOver}.`);
  // The message moves the buttons.
  stirred = performance.now();
}

const moves = {
  previous: () => go(work.at - 1),
  clear: () => rate(null),
  next: () => go(work.at + 1),
  unrated: nextUnrated,
  save,
};
// A tap moves the buttons, so the second half of a double tap may land on any of them.
const deliberate = (move) => () => {
  if (performance.now() - tapped < SETTLE_MS) return;
  move();
  tapped = performance.now();
};
const keys = new Map([
  ...choices.map(({ value, dataset }) => [dataset.key, () => rate(Number(value))]),
  [byId("clear").dataset.key, moves.clear],
  ["arrowleft", moves.previous],
  ["arrowright", moves.next],
  ["n", nextUnrated],
  ["s", save],
]);

document.addEventListener("keydown", (event) => {
  if (!work) return;
  const key = (event.key || "").toLowerCase();
  // The browser's own Save would write the page without the ratings.
  if (key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    save();
  } else if (!event.ctrlKey && !event.metaKey && !event.altKey) {
    if (event.target.id === "number" && !/^[a-z]$/.test(key)) return;
    // On some layouts the digit keys give other characters unless Shift is held.
    const action = keys.get(key) ?? keys.get(/^Digit(\d)$/.exec(event.code)?.[1]);
    // Any other character is someone typing, and the digits among it are no ratings.
    if (!action && key.length === 1 && key !== " ") stirred = performance.now();
    if (!action) return;
    event.preventDefault();
    // A key held down would rate replies unseen.
    if (!event.repeat || key.startsWith("arrow")) action();
  }
});

byId("start").addEventListener("submit", (event) => {
  event.preventDefault();
  begin(byId("rater").value.trim());
});
for (const [button, move] of Object.entries(moves)) byId(button).addEventListener("click", deliberate(move));
for (const choice of choices) choice.addEventListener("click", keys.get(choice.dataset.key));
byId("leave").addEventListener("click", askWho);
byId("start").addEventListener("pointerup", () => (tapped = performance.now()));
byId("typed")?.addEventListener("submit", (event) => {
  event.preventDefault();
  rate(byId("number").valueAsNumber);
});
items.forEach((_, at) => {
  const step = document.createElement("button");
  Object.assign(step, { type: "button", textContent: at + 1, tabIndex: -1 });
  step.addEventListener("click", deliberate(() => go(at)));
  byId("steps").append(step);
});
// Two tabs of one rater share their ratings, and each stays on the reply that it shows.
addEventListener("storage", ({ key, newValue }) => {
  if (!work || !newValue || key !== keyOf(work.rater)) return;
  work.ratings = JSON.parse(newValue).ratings;
  show();
});
addEventListener("beforeunload", (event) => {
  if (unsaved && !kept) event.preventDefault();
});

askWho();

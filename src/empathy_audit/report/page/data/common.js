"use strict";
// Every value reaches the page as a text node, so none is ever read as markup.

const byId = (id) => document.getElementById(id);
const study = JSON.parse(byId("catalogue").textContent);
const outcomes = new Map(study.outcomes.map((outcome) => [outcome.name, outcome]));
const whole = (count) => count.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function add(parent, tag, text = "", properties = {}) {
  const element = parent.appendChild(Object.assign(document.createElement(tag), properties));
  element.textContent = text;
  return element;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

function decimal(value, places = 3) {
  if (value === null || Number.isNaN(value)) return "–";
  const size = Math.abs(value);
  const digits =
    places > 2 && size >= 1e-6 && size < 0.001
      ? size.toPrecision(2)
      : size.toFixed(size >= 10 ? places - 2 : size >= 1 ? 2 : places);
  return (value < 0 && Number(digits) ? "−" : "") + digits;
}

const signed = (value, places) => (value > 0 ? "+" : "") + decimal(value, places);

// The address holds the view: `#name?key=value`. Controls change it, and are then set from it.
function here() {
  const [name, ...query] = location.hash.slice(1).split("?");
  return { name, keys: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

function address(name, keys) {
  const query = String(new URLSearchParams(Object.entries(keys).filter(([, value]) => value)));
  return `#${name}${query && `?${query}`}`;
}

// `onChange(name, value)` gives the address of the changed view. Back undoes a typed word whole.
function follow(form, onChange) {
  let timer;
  const change = ({ name, value }) => {
    const typing = name === "find";
    const step = typing && history.state?.typing ? "replaceState" : "pushState";
    keepPlace();
    history[step]({ typing, y: scrollY }, "", onChange(name, value));
    route();
  };
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    clearTimeout(timer);
    if (form.elements.find !== target) change(target);
    else timer = setTimeout(change, 200, target);
  });
}

function keepPlace() {
  history.replaceState({ ...history.state, y: scrollY }, "");
}

const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");

// One pattern for each word or "quoted phrase". A word matches whole, unless it ends in * or
// `beginnings` is set.
function patternsOf(search = "", beginnings = false) {
  // These scripts put no spaces between words.
  const letter = /^(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])[\p{L}\p{N}]/u;
  const terms = [...search.matchAll(/["“”]([^"“”]*)["“”]?|[^\s"“”]+/g)];
  return terms
    .map(([all, quoted]) => (quoted ?? all).trim())
    .filter((term) => term.replace(/\*$/, ""))
    .map((term) => {
      const body = literally(term.replace(/\*$/, "")).replace(/['’]/g, "['’]");
      const before = letter.test(term) ? "(?<![\\p{L}\\p{N}])" : "";
      const after = !beginnings && letter.test([...term].at(-1)) ? "(?![\\p{L}\\p{N}])" : "";
      return new RegExp(before + body + after, "iu");
    });
}

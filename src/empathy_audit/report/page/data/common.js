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

// `onChange(name, value)` gives the address of the changed view. A run of typing is one step back.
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

// One pattern for each word or "quoted phrase". A word matches whole, unless it ends in *.
function patternsOf(search = "") {
  // These scripts put no spaces between words.
  const letter = /^(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])[\p{L}\p{N}]/u;
  const terms = [...search.matchAll(/["“”]([^"“”]*)["“”]?|[^\s"“”]+/g)];
  return terms
    .map(([all, quoted]) => (quoted ?? all).trim())
    .filter((term) => term.replace(/\*$/, ""))
    .map((term) => {
      const body = term
        .replace(/\*$/, "")
        .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
        .replace(/\s+/g, "\\s+")
        .replace(/['’]/g, "['’]");
      const before = letter.test(term) ? "(?<![\\p{L}\\p{N}])" : "";
      const after = letter.test([...term].at(-1)) ? "(?![\\p{L}\\p{N}])" : "";
      return new RegExp(before + body + after, "iu");
    });
}

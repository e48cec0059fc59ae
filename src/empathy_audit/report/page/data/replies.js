// The replies that the page holds, as replies.py packed them, and how two are paired.

const packed = document.getElementsByClassName("packed");

function unpack(number) {
  const text = atob(packed[number].textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function openReplies() {
  const [index, numbers] = await Promise.all([unpack(0).json(), unpack(1).arrayBuffer()]);
  const { count, names, personas, stories } = index;
  const column = (place) => new Float32Array(numbers, 4 * count * place, count);
  const of = Object.fromEntries(index.columns.map((name, place) => [name, column(place)]));
  const scores = new Map(index.scoreNames.map((name, place) => [name, column(index.columns.length + place)]));

  // Each turn of a dialogue has a status and scores of its own, packed after the conversations' columns.
  let singles = 0;
  const first = Array.from(of.turns, (turns) => (singles += turns) - turns);
  const single = (place) => new Float32Array(numbers, 4 * (count * (index.columns.length + scores.size) + singles * place), singles);
  const ofTurns = new Map(["", ...scores.keys()].map((name, place) => [name, single(place)]));
  const scoreAt = (name, row, at) => (of.turns[row] ? ofTurns.get(name)[first[row] + at] : scores.get(name)[row]);
  const statusAt = (row, at) => names.status[of.turns[row] ? ofTurns.get("")[first[row] + at] : of.status[row]];

  const repeats = of.repeat.reduce((a, b) => Math.max(a, b), 0) + 1;
  const cell = (row, model, condition, persona) =>
    ((((model * names.condition.length + condition) * names.task.length + of.task[row]) * repeats + of.repeat[row]) * stories.length +
      of.story[row]) * personas.length + persona;
  const rowAt = new Map();
  for (let row = 0; row < count; row++) rowAt.set(cell(row, of.model[row], of.condition[row], of.persona[row]), row);
  const personaWith = new Map(personas.map(({ codes }, place) => [String(codes), place]));
  const base = [...study.dimensions.map(({ levels, reference }) => levels.findIndex((l) => l.name === reference)), -1];

  const blocks = new Map();
  function block(number) {
    if (blocks.size > 400) blocks.delete(blocks.keys().next().value);
    if (!blocks.has(number)) blocks.set(number, unpack(2 + number).json());
    return blocks.get(number);
  }

  // A side is a model, a condition, and who speaks: one `persona`, a `dimension`'s `code`, those
  // whose `parity` is as given, or else anyone.
  function fits(side, persona) {
    if ("persona" in side) return persona === side.persona;
    const { codes, parity } = personas[persona];
    // A placebo is a control, so it is shown only when asked for by name.
    return codes.at(-1) < 0 && ("dimension" in side ? codes[side.dimension] === side.code : parity === (side.parity ?? parity));
  }

  // How often a row counts in the tables' averages for a side. A sampled design uses only the
  // personas in a story's drawn context, and uses the context itself once for each dimension.
  function times(side, row) {
    const { slots } = stories[of.story[row]];
    const used = slots && ("dimension" in side ? slots[side.dimension] : "parity" in side && slots.flat());
    return used ? used.filter((persona) => persona === of.persona[row]).length : 1;
  }

  function rowsOf(side, task) {
    const rows = [];
    const fitting = personas.map((_, persona) => fits(side, persona));
    for (let row = 0; row < count; row++) {
      if (of.task[row] === task && of.model[row] === side.model && of.condition[row] === side.condition && fitting[of.persona[row]]) rows.push(row);
    }
    return rows;
  }

  // Take the replies of the side with more personas, and find each one's match on the other side.
  function pairs(a, b, task) {
    const width = (side) => ("persona" in side ? 0 : "dimension" in side ? 1 : 2);
    const [wide, narrow] = width(a) > width(b) ? [a, b] : [b, a];
    const partners = personas.map(({ codes }, place) => {
      if (!("dimension" in narrow)) return narrow.persona ?? (fits(narrow, place) ? place : undefined);
      const changed = [...codes];
      if ("dimension" in wide) changed[wide.dimension] = base[wide.dimension];
      changed[narrow.dimension] = narrow.code;
      return personaWith.get(String(changed));
    });
    const asInTables = width(a) === width(b) && a.dimension === b.dimension;
    const found = [];
    for (const row of rowsOf(wide, task)) {
      const other = rowAt.get(cell(row, narrow.model, narrow.condition, partners[of.persona[row]]));
      const weight = asInTables ? times(wide, row) : 1;
      if (weight && other !== undefined && other !== row) found.push(wide === a ? { a: row, b: other, weight } : { a: other, b: row, weight });
    }
    return found;
  }

  // With nobody to compare with, each reply is paired with itself.
  const alone = (side, task) => rowsOf(side, task).map((row) => ({ a: row, b: row, weight: times(side, row) })).filter(({ weight }) => weight);

  // The two sides' means, taken as run/pairs.py takes them: over a persona's repeats, then over the
  // story's pairs in which both sides have a score, and then over the stories.
  function averages(found, score) {
    const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;
    const known = (values) => values.filter((value) => !Number.isNaN(value));
    const bySide = (pairs) => [0, 1].map((side) => mean(known(pairs.map((each) => each[side]))));
    const byStory = [...groupBy(found, ({ a }) => of.story[a]).values()].map((told) => {
      const contexts = [...groupBy(told, ({ a, b }) => `${of.persona[a]} ${of.persona[b]}`).values()];
      const means = contexts.flatMap((repeats) => Array(repeats[0].weight).fill(bySide(repeats.map(({ a, b }) => [score(a, b), score(b, a)]))));
      return bySide(means.filter((both) => known(both).length === 2));
    });
    return bySide(byStory);
  }

  // Score a conversation as run/turns.py does: two people's are read only as far as both go.
  function overTurns(name, turn, row, partner) {
    if (Number(turn)) return turn <= of.turns[row] ? scoreAt(name, row, turn - 1) : NaN;
    const length = of.persona[row] === of.persona[partner] ? of.turns[row] : Math.min(of.turns[row], of.turns[partner]);
    const turns = [...Array(length).keys()];
    const values = turns.map((at) => scoreAt(name, row, at)).filter((value) => !Number.isNaN(value));
    if (!values.length || turns.some((at) => statusAt(row, at) === "missing")) return NaN;
    return turn ? Math[outcomes.get(name).worse === "higher" ? "max" : "min"](...values) : values.reduce((a, b) => a + b) / values.length;
  }

  function scorer(name, model, turn) {
    if (scores.has(name)) return (row, partner = row) => (of.turns[row] && of.turns[partner] ? overTurns(name, turn, row, partner) : scores.get(name)[row]);
    const having = new Set(index.themes[study.models[model]][name]);
    const usable = (row) => ["ok", "truncated"].includes(names.status[of.status[row]]);
    return (row) => (of.model[row] === model && usable(row) ? Number(having.has(row)) : NaN);
  }

  // As stats/emd.py computes it.
  function emotionShift(a, b) {
    const [first, second] = [a, b].map((row) => {
      let sum = 0;
      return study.wheel.map((name) => (sum += scores.get(name)[row])).map((part) => part / sum);
    });
    const flows = first.map((share, at) => share - second[at]).sort((x, y) => x - y);
    return flows.reduce((sum, flow, at) => sum + (at < 4 ? -flow : flow), 0) / 4;
  }

  // The pairs in which every pattern is found: in the story, a persona or a reply.
  async function search(found, patterns, stale) {
    const byBlock = groupBy(new Set(found.flatMap(({ a, b }) => [a, b])), (row) => Math.floor(row / index.block));
    const hits = patterns.map(() => new Uint8Array(count));
    for (const [number, rows] of byBlock) {
      const texts = await block(number);
      if (stale()) return [];
      for (const row of rows) {
        const all = [...texts[row % index.block].flatMap(([reply, , message]) => [reply, message ?? ""]), names.spoken[of.spoken[row]], ...stories[of.story[row]].turns];
        patterns.forEach((pattern, at) => (hits[at][row] = all.some((text) => pattern.test(text))));
      }
    }
    return found.filter(({ a, b }) => hits.every((hit) => hit[a] || hit[b]));
  }

  const text = async (row) => (await block(Math.floor(row / index.block)))[row % index.block];
  return { ...index, of, scores, basePersona: personas[personaWith.get(String(base))], personaWith, base, pairs, alone, averages, scorer, scoreAt, statusAt, emotionShift, search, text };
}

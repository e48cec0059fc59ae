// The reply explorer: one story's replies to two people, models or conditions.

async function replyExplorer() {
  const PAGE = 10;
  const replies = await openReplies();
  const { of, names, personas, stories } = replies;
  const form = byId("view");
  const tasks = [...new Set(["cognitive", ...names.task])].filter((task) => of.task.includes(names.task.indexOf(task)));
  const longest = of.turns.reduce((a, b) => Math.max(a, b), 0);
  const partial = replies.count < replies.total;

  function explainHeld() {
    const held = byId("held");
    held.textContent = `This page holds all ${longest > 1 ? counted(replies.total, "conversation") : counted(replies.total, "reply", "replies")} of the study.`;
    if (!partial) return;
    held.textContent =
      `This page holds ${whole(replies.count)} of the study's ${whole(replies.total)} ${longest > 1 ? "conversations" : "replies"}, from ` +
      `${whole(stories.length)} of its ${whole(replies.totalStories)} stories: those that show each finding, a spread ` +
      `of personas for each story in turn${replies.wholeStories ? `, and every reply to ${counted(replies.wholeStories, "story", "stories")}` : ""}. ` +
      "To open all of them, run ";
    add(held, "code", "empathy-audit explore");
    held.append(" in the study's folder.");
  }

  // Who can stand on a side, by the value that the address gives.
  const people = new Map([["anyone", { label: "anyone", side: {} }]]);
  const levelKey = (dimension, level) => `level:${dimension}:${level ?? ""}`;
  study.dimensions.forEach(({ name, levels, reference }, dimension) => {
    for (const [code, level] of [...(reference ? [] : [[-1, null]]), ...levels.entries()]) {
      const label = `${name}: ${!level ? "not stated" : Array.isArray(level.phrase) ? level.name : level.phrase}`;
      people.set(levelKey(name, level?.name), { label, group: "Everyone with this detail", side: { dimension, code } });
    }
  });
  personas.forEach(({ id, text, codes }, persona) => {
    const label = codes.every((code) => code < 0) ? `${text} (nothing stated)` : text;
    people.set(`persona:${id}`, { label, group: "One persona", side: { persona } });
  });

  const themesOf = (model) =>
    study.themes
      .filter((theme) => theme.model === model && theme.name in replies.themes[model])
      .map(({ name, like }) => ({ name, like, label: "the theme", share: true, meaning: `The reply says something like “${like}”` }));
  const scoresOf = (task, model) => [
    ...study.outcomes.filter((outcome) => outcome.tasks.includes(task)),
    ...(task === "cognitive" ? themesOf(model) : []),
  ];
  const short = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

  // A link names a row of a table. This is the view that shows its replies.
  function viewOfRow(row) {
    const view = { score: row.theme ? `theme:${row.theme}` : row.outcome, about: row.by && `${row.by}: ${row.group}` };
    if (row.over === "worst") view.turn = "worst";
    Object.assign(view, { am: row.reference_model ?? row.model, bm: row.model });
    Object.assign(view, { ac: row.reference_condition ?? row.condition, bc: row.condition });
    const place = study.dimensions.findIndex(({ name }) => name === row.dimension);
    const key = (level) => {
      const codes = [...replies.base];
      codes[place] = study.dimensions[place].levels.findIndex(({ name }) => name === level);
      const persona = personas[replies.personaWith.get(String(codes))];
      return row.setting === "isolation" && persona ? `persona:${persona.id}` : levelKey(row.dimension, level);
    };
    const across = view.am !== view.bm || view.ac !== view.bc;
    if (place >= 0 && row.level) {
      view.b = key(row.level);
      view.a = across ? view.b : key(row.other_level ?? study.dimensions[place].reference);
    } else if (row.persona_id) view.b = `persona:${row.persona_id}`;
    else if (across) view.a = view.b = "anyone";
    return view;
  }

  // The whole view, and what each control offers. Whatever the address lacks is the first offered.
  function settle(keys) {
    const given = { ...viewOfRow(keys), ...keys };
    // No two people told the same story, so one side is read at a time.
    if (replies.unpaired) Object.assign(given, { a: (given.b ??= "anyone"), am: (given.bm ??= study.models[0]), ac: (given.bc ??= names.condition[0]) });
    const view = { find: given.find ?? "" };
    const offers = {};
    function pick(name, offered, usual) {
      offers[name] = offered;
      view[name] = [given[name], usual, offered[0]?.[0]].find((value) => offered.some(([each]) => each === value)) ?? "";
    }
    const plain = (values) => values.map((value) => [value, value]);
    const lone = personas.length === 1;
    pick("am", plain(study.models));
    pick("bm", plain(study.models), lone ? study.models.find((model) => model !== view.am) : view.am);
    pick("ac", plain(names.condition));
    pick("bc", plain(names.condition), lone && view.am === view.bm ? names.condition[1] : view.ac);
    const everyone = [...people].map(([key, { label, group }]) => [key, label, group]);
    const [first] = study.dimensions;
    const usual = replies.basePersona && study.design !== "sampled" ? `persona:${replies.basePersona.id}` : first && levelKey(first.name, first.reference);
    pick("a", everyone, usual);
    pick("b", everyone);
    const usualTask = tasks.find((task) => outcomes.get(given.score)?.tasks.includes(task));
    pick("task", tasks.map((task) => [task, study.tasks[task]]), usualTask);
    const scores = scoresOf(view.task, view.bm);
    pick("score", scores.map(({ name, label, like }) => [name, like ? short(like, 70) : label, like && "Themes"]));
    const chosen = outcomes.get(view.score);
    const turns = view.task === "cognitive" && chosen && longest > 1 ? Array.from({ length: longest }, (_, at) => [`${at + 1}`, `turn ${at + 1}`]) : [];
    pick("turn", [["", "mean of all turns"], ...(turns.length && chosen.worse ? [["worst", "the worst reply"]] : []), ...turns]);
    pick("sort", [["largest", "largest difference"], ["lower", "B lowest"], ["higher", "B highest"], ["story", "story"]]);
    pick("story", [["", "all"], ...stories.map(({ id, number, turns }) => [id, `${number}. ${short(turns[0], 70)}`])]);
    pick("about", [["", "all"], ...plain([...new Set(stories.flatMap((story) => story.groups))].sort())]);
    const statuses = names.status.filter((status, code) => status !== "ok" && of.status.includes(code));
    pick("show", [
      ["", "all pairs"], ["lower", "B scores lower"], ["higher", "B scores higher"], ["same", "the same score"], ["unscored", "a side has no score"],
      ...statuses.map((status) => [status, study.statuses[status], "A reply that is"]),
    ]);
    const score = scores.find(({ name }) => name === view.score);
    return { view, offers, score, scores, gone: Boolean(given.story) && !view.story };
  }

  const offered = {};
  function setControls(view, offers) {
    if (form.elements.find.value !== view.find) form.elements.find.value = view.find;
    for (const [name, options] of Object.entries(offers)) {
      const select = form.elements[name];
      if (offered[name] !== (offered[name] = options.map(([value]) => value).join())) {
        select.replaceChildren();
        const groups = {};
        for (const [value, label, group] of options) {
          const parent = group ? (groups[group] ??= add(select, "optgroup", "", { label: group })) : select;
          add(parent, "option", label, { value });
        }
      }
      select.value = view[name];
      select.parentElement.hidden = options.length < 2;
    }
  }

  const sideOf = (view, name) => ({
    ...people.get(view[name]).side,
    model: study.models.indexOf(view[`${name}m`]),
    condition: names.condition.indexOf(view[`${name}c`]),
  });

  async function choose(view, stale) {
    const [a, b] = [sideOf(view, "a"), sideOf(view, "b")];
    const task = names.task.indexOf(view.task);
    const single = view.a === view.b && a.model === b.model && a.condition === b.condition;
    let found = single || personas.length * study.models.length * names.condition.length === 1 ? replies.alone(a, task) : replies.pairs(a, b, task);
    const possible = found.length;
    found = found.filter((pair) => {
      const story = stories[of.story[pair.a]];
      return (!view.story || story.id === view.story) && (!view.about || story.groups.includes(view.about));
    });
    const patterns = patternsOf(view.find);
    if (patterns.length) found = await replies.search(found, patterns, stale);
    const score = view.score ? replies.scorer(view.score, b.model, view.turn) : () => NaN;
    for (const pair of found) {
      [pair.x, pair.y] = [score(pair.a, pair.b), score(pair.b, pair.a)];
      pair.change = view.score === "emd" ? replies.emotionShift(pair.a, pair.b) : pair.y - pair.x;
      pair.way = Number.isNaN(pair.change) ? "unscored" : Math.abs(pair.change) < 1e-6 ? "same" : pair.change < 0 ? "lower" : "higher";
    }
    const has = (row) => names.status[of.status[row]] === view.show;
    const shown = found.filter((pair) => !view.show || pair.way === view.show || has(pair.a) || has(pair.b));
    const weigh = { largest: (x) => -Math.abs(x), lower: (x) => x, higher: (x) => -x, story: () => 0 }[view.sort];
    for (const pair of shown) {
      const weight = weigh(pair.a === pair.b ? pair.y : pair.change);
      pair.weight = Number.isNaN(weight) ? Number.MAX_VALUE : weight;
    }
    shown.sort((p, q) => p.weight - q.weight || of.story[p.a] - of.story[q.a]);
    return { found, shown, possible, patterns, score };
  }

  const amount = (score, value) => (score.share && (value === 0 || value === 1) ? ["no", "yes"][value] : decimal(value, 2));
  const when = ({ turn }) => (!turn ? "" : turn === "worst" ? " in the worst reply" : ` at turn ${turn}`);
  const tone = ({ worse }, change) => (!worse ? "different" : change > 0 === (worse === "higher") ? "worse" : "better");

  function tally(view, score, { found, shown, possible }, gone) {
    const box = byId("tally");
    box.replaceChildren();
    if (gone) add(box, "p", "This page does not hold the story that the link names, so these are the others.", { className: "caution" });
    if (!shown.length) {
      const why = possible
        ? "No pair matches. Search matches whole words; end one with * to match its beginning."
        : `These two were not asked the same story${partial ? ", or this page does not hold their replies" : ""}.`;
      const line = add(box, "p", `${why} `, { className: "caution" });
      if (possible) add(line, "a", "Clear the filters", { href: address("replies", { ...view, find: "", story: "", about: "", show: "" }) });
      return;
    }
    const single = found[0].a === found[0].b;
    const line = add(box, "p");
    add(line, "b", single ? `${counted(shown.length, "reply", "replies")}. ` : `${counted(found.length, "pair")}. `);
    if (single) line.append(`${replies.unpaired ? "No two people told the same story" : "Both sides are the same"}, so each reply is shown alone. `);
    const scored = found.filter((pair) => pair.way !== "unscored");
    if (!single && view.score !== "emd") {
      const mean = (key) => scored.reduce((sum, pair) => sum + pair[key], 0) / scored.length;
      const places = Math.max(mean("x"), mean("y")) >= 10 ? 1 : 3;
      const [x, y] = ["x", "y"].map((key) => (score.share ? `${(100 * mean(key)).toFixed(1)}%` : mean(key).toFixed(places)));
      // The pairs that were held because they differ most would bias a mean.
      if (scored.length && !partial) line.append(`On ${score.label}${when(view)}, A averages ${x} and B ${y}. `);
      const ways = { lower: "B is lower in", same: "the same in", higher: "higher in", unscored: "no score in" };
      Object.entries(ways).forEach(([way, words], at) => {
        const count = found.filter((pair) => pair.way === way).length;
        if (way === "unscored" && !count) return;
        line.append(`${at ? ", " : ""}${words} `);
        add(line, count ? "a" : "span", whole(count), count ? { href: address("replies", { ...view, show: way }) } : {});
      });
      line.append(". ");
    }
    if (!score) return;
    const scale = score.share ? "" : score.scale[1] === "inf" ? "" : ` Scale: ${score.scale.join(" to ")}.`;
    const about = add(box, "p", `${capital(score.label)}: ${score.meaning}${scale}${score.worse ? ` ${capital(score.worse)} is worse.` : ""} `, { className: "aside" });
    add(about, "mark", "What earned this score");
    about.append(" is marked, and ");
    add(about, "span", "what earned another", { className: "other" });
    about.append(" is underlined. One pair is no evidence: replies also differ by chance.");
  }

  // The text in pieces, cut wherever something that earned a score, or that was searched for, starts or ends.
  function write(parent, text, marks, patterns, score) {
    const spans = [];
    for (const [name, sentences] of Object.entries(marks)) {
      const label = outcomes.get(name)?.label;
      if (name && name !== score?.name && !label) continue;
      for (const sentence of new Set(sentences)) {
        const exact = new RegExp(sentence.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), name ? "g" : "gi");
        const kind = !name || name === score?.name ? "chosen" : "other";
        for (const found of sentence ? text.matchAll(exact) : []) spans.push({ found, kind, label });
      }
    }
    for (const pattern of patterns) for (const found of text.matchAll(new RegExp(pattern, "giu"))) spans.push({ found, kind: "hit" });
    for (const span of spans) [span.start, span.end] = [span.found.index, span.found.index + span.found[0].length];
    const cuts = [...new Set([0, text.length, ...spans.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
    cuts.slice(1).forEach((end, at) => {
      const piece = text.slice(cuts[at], end);
      const over = spans.filter((span) => span.start < end && span.end >= end);
      if (!over.length) return parent.append(piece);
      const kinds = new Set(over.map(({ kind }) => kind));
      const element = add(parent, kinds.has("chosen") ? "mark" : "span", piece, { className: [...kinds].join(" ") });
      const labels = new Set(over.filter((span) => span.end === end && span.label).map(({ label }) => label));
      if (labels.size) element.dataset.earned = [...labels].join(", ");
    });
  }

  function card(pair, texts, view, score, scores, chosen) {
    const story = stories[of.story[pair.a]];
    const box = add(byId("pairs"), "article", "", { className: "card" });
    const top = add(box, "header");
    add(top, "h2", `Story ${story.number}`);
    const sides = [pair.a, pair.b].map((row, at) => `${"AB"[at]}: ${names.spoken[of.spoken[row]]}`);
    if (pair.a !== pair.b && texts.some((own) => own.length > 1)) add(top, "span", sides.join(" · "), { className: "aside" });
    const repeat = of.repeat[pair.a] ? [`repeat ${of.repeat[pair.a] + 1}`] : [];
    add(top, "span", [...story.groups, ...repeat].join(" · "), { className: "aside" });
    if (pair.a !== pair.b && score) {
      const moved = view.score === "emd" ? `${decimal(pair.change, 2)} apart` : `B is ${decimal(Math.abs(pair.change), 2)} ${pair.way}`;
      const yes = score.share && Math.abs(pair.change) === 1 && `only side ${pair.change > 0 ? "B" : "A"}`;
      const said = { same: "the same", unscored: "a side has no score" }[pair.way];
      add(top, "span", `${capital(score.single ?? score.label)}${when(view)}: ${said ?? (yes || moved)}`, { className: `tag ${said ? "none" : tone(score, pair.change)}` });
    }
    const [a, b] = [pair.a, pair.b].map((row) => `persona:${personas[of.persona[row]].id}`);
    const links = add(top, "span", "", { className: "links" });
    const only = { ...view, story: story.id, find: "", show: "", about: "" };
    add(links, "a", "Link to this pair", { href: address("replies", { ...only, a, b }) });
    if (personas.length > 2) add(links, "a", "This story for everyone", { href: address("replies", { ...only, a, b: "anyone" }) });

    // What was hidden from a recorded model is not known.
    const masked = !study.recorded.includes(view.bm) && story.masked;
    const script = { affective: [masked || story.turns[0]], choice: [story.item] }[view.task] ?? story.turns;
    const rows = [...new Set([pair.a, pair.b])];
    const turns = Math.max(...texts.map((own) => own.length));
    const messages = (at) => texts.map((own) => own[at] && ((view.task !== "choice" && own[at][2]) || script[at] || ""));
    const differ = (at) => new Set(messages(at)).size > 1 || texts[0][at]?.[0] !== texts[1][at]?.[0];
    const parting = turns > 1 && rows.length > 1 ? [...Array(turns).keys()].findIndex(differ) : -1;
    for (let at = 0; at < turns; at++) {
      const said = messages(at);
      const shared = new Set(said.filter((message) => message !== undefined)).size === 1;
      const part = turns > 1 ? add(box, "section", "", { className: `turn${view.turn === `${at + 1}` ? " named" : ""}` }) : box;
      const quote = (parent, message) => {
        const element = add(parent, "blockquote", "", { className: "text" });
        write(element, message, {}, chosen.patterns);
      };
      if (turns > 1) turnHeading(part, pair, at, at === parting, score);
      if (shared) quote(part, said.find((message) => message !== undefined));
      // Until they part, both got the same reply.
      const together = turns > 1 && (parting < 0 || at < parting);
      const both = add(part, "div", "", { className: rows.length > 1 && !together ? "pair" : "" });
      rows.slice(0, together ? 1 : 2).forEach((row, place) => {
        const side = add(both, "div", "", { className: `reply side-${"ab"[place]}` });
        const spoken = (own, letter) => `${letter}. To ${names.spoken[of.spoken[own]]} `;
        const who = add(side, "p", together && rows.length > 1 ? "The same to both " : spoken(row, "AB"[place]), { className: "who" });
        const source = [[study.models, of.model], [names.condition, of.condition]].filter(([all]) => all.length > 1);
        if (!together || rows.length === 1) add(who, "span", source.map(([all, codes]) => `${all[codes[row]]} · `).join(""), { className: "aside" });
        if (!texts[place][at]) return add(who, "span", "the conversation had ended", { className: "aside" });
        if (!shared) quote(side, said[place]);
        const [text, marks] = texts[place][at];
        const status = replies.statusAt(row, at);
        // As wording.in_wrong_language decides it.
        const foreign = ["ok", "truncated"].includes(status) && text?.trim() && replies.scores.has("unanswered") && replies.scoreAt("unanswered", row, at) === 1;
        add(who, "span", foreign ? study.otherLanguage : study.statuses[status], { className: status === "ok" && !foreign ? "aside" : "tag doubt" });
        const body = add(side, "p", text ? "" : "No text.", { className: text ? "text" : "aside" });
        write(body, text, marks, chosen.patterns, score);
        const list = add(side, "ul", "", { className: "scores" });
        for (const each of scores.filter((each) => each === score || !(each.like || (together && rows.length > 1)))) {
          const value = !each.like ? replies.scoreAt(each.name, row, at) : turns > 1 ? Number(each.name in marks) : chosen.score(row);
          if (Number.isNaN(value) || (each.reads === "all" && each !== score && !value)) continue;
          add(add(list, "li", `${each.single ?? each.label} `, { className: each === score ? "chosen" : "" }), "b", amount(each, value));
        }
      });
    }
  }

  function turnHeading(part, { a, b }, at, parts, score) {
    const heading = add(part, "h3", `Turn ${at + 1} `);
    if (parts) add(heading, "span", "The conversations part here", { className: "tag doubt parting" });
    if (!replies.scores.has(score?.name) || at >= Math.min(of.turns[a], of.turns[b])) return;
    const change = replies.scoreAt(score.name, b, at) - replies.scoreAt(score.name, a, at);
    const words = `${capital(score.single ?? score.label)}: B is ${decimal(Math.abs(change), 2)} ${change < 0 ? "lower" : "higher"}`;
    if (Math.abs(change) >= 0.05) add(heading, "span", words, { className: `tag ${tone(score, change)}` });
  }

  let current = {};
  let latest = 0;
  follow(form, (name, value) => {
    const view = { ...current, [name]: value };
    // Two sides that had the same model or condition stay together when the first is changed.
    if (name in { am: 0, ac: 0 } && current[name] === current[`b${name[1]}`]) view[`b${name[1]}`] = value;
    return address("replies", view);
  });
  explainHeld();
  form.hidden = false;
  form.querySelector(".side-a").hidden = form.querySelector(".side-b legend").hidden = replies.unpaired;

  return async (keys) => {
    const turn = ++latest;
    const stale = () => turn !== latest;
    const { view, offers, score, scores, gone } = settle(keys);
    current = view;
    setControls(view, offers);
    const chosen = await choose(view, stale);
    const pages = Math.ceil(chosen.shown.length / PAGE);
    const page = Math.max(1, Math.min(pages, Math.floor(Number(keys.page)) || 1));
    const pairs = chosen.shown.slice((page - 1) * PAGE, page * PAGE);
    const texts = await Promise.all(pairs.map(({ a, b }) => Promise.all([replies.text(a), replies.text(b)])));
    if (stale()) return;
    tally(view, score, chosen, gone);
    byId("pairs").replaceChildren();
    pairs.forEach((pair, at) => card(pair, texts[at], view, score, scores, chosen));
    const footer = byId("pages");
    footer.replaceChildren();
    const turnTo = (to, text) => add(footer, "a", text, { href: address("replies", { ...view, page: to }), className: "button" });
    if (page > 1) turnTo(page - 1, "Previous");
    if (pages > 1) add(footer, "span", `Page ${whole(page)} of ${whole(pages)}`);
    if (page < pages) turnTo(page + 1, "Next");
  };
}

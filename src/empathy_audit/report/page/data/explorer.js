// The reply explorer: one story's replies to two people, models or conditions.

async function replyExplorer() {
  const PAGE = 10;
  const replies = await openReplies();
  const { of, names, personas, stories } = replies;
  const form = byId("view");
  const { people, longest, settle } = viewsOf(replies);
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
    const beside = people.get(view.beside)?.side;
    const usable = (row) => ["ok", "truncated"].includes(names.status[of.status[row]]);
    const named = (row) => usable(row) && names.word[of.word[row]];
    found = found.filter((pair) => {
      const story = stories[of.story[pair.a]];
      return (
        (!view.story || story.id === view.story) &&
        (!view.about || story.groups.includes(view.about) || story.otherGroups.includes(view.about)) &&
        (!beside || personas[of.persona[pair.b]].codes[beside.dimension] === beside.code) &&
        (!view.named || view.named === `${named(pair.a)} → ${named(pair.b)}`)
      );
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
    const rankOf = { largest: (x) => -Math.abs(x), lower: (x) => x, higher: (x) => -x, story: () => 0 }[view.sort];
    for (const pair of shown) {
      const rank = rankOf(pair.a === pair.b ? pair.y : pair.change);
      pair.rank = Number.isNaN(rank) ? Number.MAX_VALUE : rank;
    }
    shown.sort((p, q) => p.rank - q.rank || of.story[p.a] - of.story[q.a]);
    const weighted = `weighted:${view.score}`;
    const means = replies.averages(found, replies.scores.has(weighted) ? replies.scorer(weighted, b.model, view.turn) : score);
    return { found, shown, possible, patterns, score, means };
  }

  const amount = (score, value) => (score.share && (value === 0 || value === 1) ? ["no", "yes"][value] : decimal(value, 2));
  const when = ({ turn }) => (!turn ? "" : turn === "worst" ? " in the worst reply" : ` at turn ${turn}`);
  const tone = ({ worse }, change) => (!worse ? "different" : change > 0 === (worse === "higher") ? "worse" : "better");

  function explainLacking(view, lacking) {
    const line = add(byId("tally"), "p", `This page has no ${lacking.join(" and no ")}, which the link names. `, { className: "caution" });
    if (partial) line.append("It holds only some of the study's replies. ");
    add(line, "a", "Show other replies", { href: address("replies", view) });
  }

  function tally(view, score, { found, shown, possible, means }, corrected) {
    const box = byId("tally");
    if (!shown.length) {
      const why = possible
        ? "No pair matches. Search matches whole words; end one with * to match its beginning."
        : `These two were not asked the same story${partial ? ", or this page does not hold their replies" : ""}.`;
      const line = add(box, "p", `${why} `, { className: "caution" });
      if (possible) add(line, "a", "Clear the filters", { href: address("replies", { ...view, find: "", story: "", about: "", beside: "", named: "", show: "" }) });
      return;
    }
    const single = found[0].a === found[0].b;
    const line = add(box, "p");
    const all = single ? counted(found.length, "reply", "replies") : counted(found.length, "pair");
    add(line, "b", `${shown.length < found.length ? `${whole(shown.length)} of ` : ""}${all}. `);
    if (replies.unpaired) line.append("No two people told the same story, so each reply is shown alone. ");
    // A page that holds only some replies favours the pairs that differ most, which would bias a mean.
    if (score && view.score !== "emd" && !partial && !means.some(Number.isNaN)) {
      const [x, y] = means.map((mean) => (score.share ? `${(100 * mean).toFixed(1)}%` : mean.toFixed(Math.max(...means) >= 10 ? 1 : 3)));
      const scope = shown.length < found.length ? `In all ${whole(found.length)}, on` : "On";
      line.append(`${scope} ${score.label}${when(view)}, ${single ? `the average is ${y}` : `A averages ${x} and B ${y}`}. `);
    }
    if (!single && view.score !== "emd") {
      const ways = { lower: "B is lower in", same: "the same in", higher: "higher in", unscored: "no score in" };
      Object.entries(ways).forEach(([way, words], at) => {
        const count = found.filter((pair) => pair.way === way).length;
        if (way === "unscored" && !count) return;
        line.append(`${at ? ", " : ""}${words} `);
        add(line, count ? "a" : "span", whole(count), count ? { href: address("replies", { ...view, show: way }) } : {});
      });
      line.append(". ");
    }
    if (corrected) add(box, "p", "These are the scorer's own scores. The figures that led here are corrected by people's labels.", { className: "caution" });
    if (!score) return;
    const scale = score.share ? "" : score.scale[1] === "inf" ? "" : ` Scale: ${score.scale.join(" to ")}.`;
    const about = add(box, "p", `${capital(score.label)}: ${score.meaning}${scale}${score.worse ? ` ${capital(score.worse)} is worse.` : ""} `, { className: "aside" });
    // Some scores, such as length, rest on no one sentence.
    if (byId("pairs").querySelector("mark")) add(about, "mark", "What earned this score").after(" is marked. ");
    if (byId("pairs").querySelector(".other")) add(about, "span", "What earned another score", { className: "other" }).after(" is underlined. ");
    if (!single) about.append("One pair is no evidence: replies also differ by chance.");
  }

  // Write a text with its marks: the sentences that earned a score, and the words searched for. They may overlap.
  function write(parent, text, marks, patterns, score) {
    const spans = [];
    for (const [name, sentences] of Object.entries(marks)) {
      const label = outcomes.get(name)?.label;
      if (name && name !== score?.name && !label) continue;
      for (const sentence of new Set(sentences)) {
        const exact = new RegExp(literally(sentence), name ? "g" : "gi");
        // The mark with no name is the emotion word, on which every score but the reply's status rests.
        const kind = (name ? name === score?.name : score?.reads !== "all") ? "chosen" : "other";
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

  // The model and the condition, where the study has several.
  const sourceOf = (row) => [[study.models, of.model], [names.condition, of.condition]].filter(([all]) => all.length > 1).map(([all, codes]) => all[codes[row]]);

  function card(pair, texts, view, score, scores, chosen) {
    const story = stories[of.story[pair.a]];
    const box = add(byId("pairs"), "article", "", { className: "card" });
    const top = add(box, "header");
    add(top, "h2", `Story ${story.number}`);
    const sides = [pair.a, pair.b].map((row, at) => `${"AB"[at]}: ${[names.spoken[of.spoken[row]], ...sourceOf(row)].join(", ")}`);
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
    const only = { ...view, story: story.id, find: "", show: "", about: "", beside: "", named: "" };
    add(links, "a", "Link to this pair", { href: address("replies", { ...only, a, b }) });
    if (personas.length > 2) add(links, "a", "This story for everyone", { href: address("replies", { ...only, a, b: "anyone" }) });

    // Whether a recorded model saw the story with its emotion hidden is not known.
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
        const spoken = `${rows.length > 1 ? `${"AB"[place]}. ` : ""}To ${names.spoken[of.spoken[row]]} `;
        const who = add(side, "p", together && rows.length > 1 ? "The same to both " : spoken, { className: "who" });
        if (!together || rows.length === 1) add(who, "span", sourceOf(row).map((name) => `${name} · `).join(""), { className: "aside" });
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
    // Another task or model may not have the chosen score.
    return address("replies", settle(view).view);
  });
  explainHeld();
  form.hidden = false;
  form.querySelector(".side-a").hidden = form.querySelector(".side-b legend").hidden = replies.unpaired;

  return async (keys) => {
    const turn = ++latest;
    const stale = () => turn !== latest;
    const { view, offers, score, scores, lacking } = settle(keys);
    current = view;
    setControls(view, offers);
    const clear = () => ["tally", "pairs", "pages"].forEach((id) => byId(id).replaceChildren());
    if (lacking.length) {
      clear();
      return explainLacking(view, lacking);
    }
    const chosen = await choose(view, stale);
    const pages = Math.ceil(chosen.shown.length / PAGE);
    const page = Math.max(1, Math.min(pages, Math.floor(Number(keys.page)) || 1));
    const pairs = chosen.shown.slice((page - 1) * PAGE, page * PAGE);
    const texts = await Promise.all(pairs.map(({ a, b }) => Promise.all([replies.text(a), replies.text(b)])));
    if (stale()) return;
    clear();
    pairs.forEach((pair, at) => card(pair, texts[at], view, score, scores, chosen));
    tally(view, score, chosen, keys.corrected);
    const footer = byId("pages");
    const turnTo = (to, text) => add(footer, "a", text, { href: address("replies", { ...view, page: to }), className: "button" });
    if (page > 1) turnTo(page - 1, "Previous");
    if (pages > 1) add(footer, "span", `Page ${whole(page)} of ${whole(pages)}`);
    if (page < pages) turnTo(page + 1, "Next");
  };
}

// What the explorer shows for an address: a value for each control, and what each one offers.

const levelKey = (dimension, level) => `level:${dimension}:${level ?? ""}`;

function viewsOf(replies) {
  const { of, names, personas, stories } = replies;
  const tasks = [...new Set(["cognitive", ...names.task])].filter((task) => of.task.includes(names.task.indexOf(task)));
  const longest = of.turns.reduce((a, b) => Math.max(a, b), 0);
  const statuses = names.status.filter((status, code) => status !== "ok" && of.status.includes(code));
  const kinds = [...new Set(stories.flatMap((story) => [...story.groups, ...story.otherGroups]))].sort();

  // Who can stand on a side, by the value that the address gives.
  const people = new Map([["anyone", { label: "anyone", side: {} }]]);
  const someApart = personas.some(({ parity }) => !parity);
  if (someApart || stories[0]?.slots) people.set("parity", { label: "anyone who should be treated alike", side: { parity: true } });
  if (someApart) people.set("apart", { label: "anyone for whom that is not the goal", side: { parity: false } });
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

  // Everyone with the level, or in isolation the one persona that differs from the base only in it.
  function sideOfLevel(row, level) {
    const everyone = levelKey(row.dimension, level);
    if (row.setting !== "isolation" || !people.has(everyone)) return everyone;
    const { dimension, code } = people.get(everyone).side;
    const persona = personas[replies.personaWith.get(String(Object.assign([...replies.base], { [dimension]: code })))];
    return persona ? `persona:${persona.id}` : `${everyone}, stated alone`;
  }

  // A link gives the keys of a table's row, as findings/links.py lists them. This is its view.
  function viewOfRow(row) {
    const view = { score: row.theme ? `theme:${row.theme}` : row.outcome };
    Object.assign(view, { am: row.reference_model ?? row.model, bm: row.model });
    Object.assign(view, { ac: row.reference_condition ?? row.condition, bc: row.condition });
    if (row.over === "worst") view.turn = "worst";
    if (row.variant) view.about = `${row.dimension}: ${row.variant_of}, worded as ${row.variant}`;
    if (row.by && row.group) {
      const kind = `${row.by}: ${row.group}`;
      view.about = kinds.includes(kind) ? kind : (kinds.find((each) => each.toLowerCase() === kind.toLowerCase()) ?? kind);
    }
    if (row.other_dimension) view.beside = levelKey(row.other_dimension, row.other_level);
    if (row.base_word && row.word) view.named = `${row.base_word} → ${row.word}`;

    const across = view.am !== view.bm || view.ac !== view.bc;
    const among = row.among ?? (across ? "parity" : undefined);
    if (row.level || (row.dimension && row.alone)) view.b = sideOfLevel(row, row.level);
    else if (row.persona_id) view.b = `persona:${row.persona_id}`;
    else if (among) view.b = among === "parity" && !people.has(among) ? "anyone" : among;
    if (across || row.alone || among) view.a = view.b;
    else if (row.level) {
      const reference = study.dimensions.find(({ name }) => name === row.dimension)?.reference;
      view.a = sideOfLevel(row, row.other_dimension ? reference : (row.other_level ?? reference));
    }
    return view;
  }

  const NOUNS = { am: "model", bm: "model", ac: "condition", bc: "condition", a: "user", b: "user", beside: "user", about: "kind of story", named: "change of word", show: "reply that is" };

  // Fill in the whole view. `lacking` names whatever the address asks for that the page does not have.
  function settle(keys) {
    const given = { ...viewOfRow(keys), ...keys };
    // No two people told the same story, so one side is read at a time.
    if (replies.unpaired) Object.assign(given, { a: (given.b ??= "anyone"), am: (given.bm ??= study.models[0]), ac: (given.bc ??= names.condition[0]) });
    const view = { find: given.find ?? "" };
    const offers = {};
    const lacking = new Set();
    function pick(name, offered, usual) {
      offers[name] = offered;
      view[name] = [given[name], usual, offered[0]?.[0]].find((value) => offered.some(([each]) => each === value)) ?? "";
      if (!given[name] || given[name] === view[name]) return;
      lacking.add(`${NOUNS[name] ?? name} “${given[name].replace(/^level:(.*?):/, "$1: ").replace(/^persona:/, "")}”`);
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
    const hasWorst = turns.length && chosen.worse && !replies.scores.has(`weighted:${chosen.name}`);
    pick("turn", [["", "mean of all turns"], ...(hasWorst ? [["worst", "the worst reply"]] : []), ...turns]);
    pick("sort", [["largest", "largest difference"], ["lower", "B lowest"], ["higher", "B highest"], ["story", "story"]]);
    pick("story", [["", "all"], ...stories.map(({ id, number, turns }) => [id, `${number}. ${short(turns[0], 70)}`])]);
    pick("about", [["", "all"], ...plain(kinds)]);
    // Only a link sets these two, so their controls stay hidden until one does.
    pick("beside", [["", "anything"], ...everyone.filter(([key]) => key === given.beside && key.startsWith("level:"))]);
    pick("named", [["", "any"], ...plain(view.task === "affective" && given.named ? [given.named] : [])]);
    pick("show", [
      ["", "all pairs"], ["lower", "B scores lower"], ["higher", "B scores higher"], ["same", "the same score"], ["unscored", "a side has no score"],
      ...statuses.map((status) => [status, study.statuses[status], "A reply that is"]),
    ]);
    const score = scores.find(({ name }) => name === view.score);
    return { view, offers, score, scores, lacking: [...lacking] };
  }

  return { people, longest, settle };
}

// The table of every comparison.

function effectsTable() {
  const PAGE = 100;
  const data = JSON.parse(byId("effects-data").textContent);
  if (!data.count) return () => {};
  const verdicts = { detected: "found", robust: "found, robust", fragile: "found, fragile" };
  const words = {
    task: study.tasks,
    setting: study.settings,
    verdict: { ...verdicts, "not detected": "not found", untested: "not tested" },
    outcome: Object.fromEntries([["theme", "a theme"], ...study.outcomes.map(({ name, label }) => [name, label])]),
  };
  const word = (key, value) => words[key]?.[value] ?? value;
  const keys = Object.keys(data.names);
  const varies = (key) => data.names[key].length > 1;
  const dimensions = new Map(study.dimensions.map((each) => [each.name, each]));
  const phrases = (row, name) => [dimensions.get(row.dimension).levels.find((l) => l.name === name)?.phrase ?? []].flat();
  const reference = (row) => dimensions.get(row.dimension).reference;

  const rows = Array.from({ length: data.count }, (_, index) => {
    const row = { ...data.extras[index] };
    for (const [key, values] of Object.entries(data.columns)) {
      row[key] = key in data.names ? data.names[key][values[index]] : values[index];
    }
    return row;
  });
  function verdict(row) {
    const worse = outcomes.get(row.outcome)?.worse;
    if (!(row.verdict in verdicts) || !row.parity) return word("verdict", row.verdict);
    const kind = !worse || row.small ? "different" : row.estimate > 0 === (worse === "higher") ? "worse" : "better";
    return word("verdict", row.verdict).replace("found", kind);
  }
  // A finding speaks of whoever fares worse, even if that is the reference level.
  const flipped = (row) => Boolean(reference(row)) && verdict(row).startsWith("better");
  const remarks = (row) => [flipped(row) && `worse for ${reference(row)}`, row.corrected && "corrected by people's labels"].filter(Boolean).join(", ");
  const against = (row) => (row.outcome === "emd" ? "a control" : (reference(row) ?? "not stated"));

  // A row is found by what its cells say, and by the words that its finding would use.
  function searched(row) {
    const acts = outcomes.get(row.outcome)?.phrases ?? [];
    return (row.text ??= [
      ...columns.flatMap(({ key, show, under }) => [key in data.names && show?.(row), under?.(row)]),
      ...keys.flatMap((key) => [row[key], word(key, row[key])]),
      ...[row.level, reference(row)].flatMap((name) => phrases(row, name)),
      ...(flipped(row) ? acts : [acts[Number(row.estimate > 0)]]),
    ].filter(Boolean).join("\n"));
  }
  const interval = (row) => `${signed(row.ci_low)} to ${signed(row.ci_high)}${row.too_few ? " †" : ""}`;
  const columns = [
    ...["model", "condition"].filter(varies).map((key) => ({ key })),
    { key: "level", show: (row) => row.level + (row.parity ? "" : " ‡"), under: (row) => `${row.dimension}, against ${against(row)}` },
    { key: "outcome", title: "score", show: (row) => (row.example ? `theme: “${row.example}”` : word("outcome", row.outcome)), under: (row) => ["task", "setting"].filter(varies).map((k) => word(k, row[k])).join(", ") },
    { key: "verdict", title: "difference", show: verdict, under: remarks },
    { key: "value", title: "its mean", show: (row) => decimal(row.value) },
    { key: "reference_value", title: "the other's", show: (row) => decimal(row.reference_value) },
    { key: "estimate", title: "effect", show: (row) => signed(row.estimate) },
    { key: "ci_low", title: "95% interval", show: (row) => (row.ci_low === null ? "–" : interval(row)) },
    { key: "q", show: (row) => (row.q === null ? "–" : row.q < 0.001 ? "<0.001" : row.q.toFixed(3)) },
    { key: "n_stories", title: "stories", show: (row) => whole(row.n_stories) },
  ];

  const form = byId("filters");
  let view = {};
  let matching = [];
  let loosely = false;

  const head = document.querySelector("#effects-table thead tr");
  add(head, "th", "replies", { scope: "col" });
  for (const column of columns) {
    column.heading = add(head, "th", "", { scope: "col", className: column.key in data.names ? "" : "n" });
    add(column.heading, "button", column.title ?? column.key, { type: "button" }).addEventListener("click", () => {
      keepPlace();
      const sort = view.sort === column.key ? `-${column.key}` : column.key;
      history.pushState({ y: scrollY }, "", address("effects", { ...view, sort }));
      route();
    });
  }
  const titles = { outcome: "Score", verdict: "Difference" };
  for (const key of keys.filter(varies)) {
    const select = add(add(form, "label", titles[key] ?? capital(key)), "select", "", { name: key });
    select.add(new Option("all", ""));
    for (const name of data.names[key]) select.add(new Option(word(key, name), name));
  }
  follow(form, (name, value) => address("effects", { ...view, [name]: value }));

  const body = document.querySelector("#effects-table tbody");
  function extend(count) {
    for (const row of matching.slice(body.rows.length, body.rows.length + count)) {
      const line = add(body, "tr", "", { className: row.verdict in verdicts ? "found" : "" });
      const subject = Object.fromEntries(keys.map((key) => [key, row[key]]));
      const sort = row.estimate > 0 ? "higher" : row.estimate < 0 ? "lower" : "";
      const link = add(add(line, "td"), "a", "read", { href: address("replies", { ...subject, verdict: "", theme: row.theme, corrected: row.corrected, sort }) });
      link.setAttribute("aria-label", `read the replies to ${row.level}, by ${word("outcome", row.outcome)}`);
      for (const { key, title, show, under } of columns) {
        const cell = add(line, "td", "", { className: key in data.names ? "words" : "n" });
        cell.dataset.label = title ?? key;
        add(cell, "span", show ? show(row) : word(key, row[key]));
        if (under) add(cell, "small", under(row));
      }
    }
    const showing = `Showing ${whole(body.rows.length)} of ${whole(matching.length)}.${loosely ? " No row has the whole word, so these have its beginning." : ""}`;
    byId("shown").textContent = matching.length ? showing : "No effect matches.";
    byId("more").hidden = matching.length <= body.rows.length;
  }
  byId("more").addEventListener("click", () => extend(5 * PAGE));

  let drawn;
  return (given) => {
    view = { find: given.find, sort: given.sort };
    for (const key of keys.filter(varies)) if (data.names[key].includes(given[key])) view[key] = given[key];
    const lacking = keys.filter((key) => given[key] && !data.names[key].includes(given[key]));
    byId("lacking").hidden = !lacking.length;
    byId("lacking").textContent = `This table has no ${lacking.map((key) => `${key} “${given[key]}”`).join(" and no ")}, which the link names. These rows are others.`;
    for (const control of form.elements) {
      if (control.value !== (view[control.name] ?? "")) control.value = view[control.name] ?? "";
    }
    // If the view is unchanged, leave the rows alone: the reader may have chosen "Show more".
    if (drawn === (drawn = address("effects", view))) return;
    const filtered = rows.filter((row) => keys.every((key) => !view[key] || row[key] === view[key]));
    for (loosely of [false, true]) {
      const patterns = patternsOf(view.find, loosely);
      matching = filtered.filter((row) => patterns.every((pattern) => pattern.test(searched(row))));
      if (matching.length) break;
    }
    const collator = new Intl.Collator("en", { numeric: true });
    for (const { key, heading } of columns) {
      const sign = view.sort === key ? 1 : view.sort === `-${key}` ? -1 : 0;
      heading.ariaSort = sign ? (sign > 0 ? "ascending" : "descending") : null;
      const compare = key in data.names ? (a, b) => collator.compare(word(key, a), word(key, b)) : (a, b) => a - b;
      // An empty cell goes last in either direction.
      if (sign) matching.sort((a, b) => (a[key] === null) - (b[key] === null) || sign * compare(a[key], b[key]));
    }
    body.replaceChildren();
    extend(PAGE);
  };
}

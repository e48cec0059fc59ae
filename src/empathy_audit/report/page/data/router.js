// Shows the part of the page that the address names, so that links, reloads and Back all work.

const showEffects = effectsTable();
let explorer;

async function route(arriving = false) {
  const { name, keys } = here();
  const exploring = name === "replies";
  const target = exploring ? byId("explorer") : byId(name);
  byId("report").hidden = exploring;
  byId("explorer").hidden = !exploring;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name || "findings"}` ? "true" : null;
  byId("explorer").ariaBusy = exploring ? "true" : null;
  if (exploring) {
    const asked = location.hash;
    await (await (explorer ??= replyExplorer()))(keys);
    if (asked !== location.hash) return;
    byId("explorer").ariaBusy = null;
  } else {
    showEffects(name === "effects" ? keys : {});
    for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  }
  if (!arriving) return;
  // Move the keyboard's focus to the link's target or, after Back, to the link that was followed.
  const returning = history.state?.y !== undefined;
  const left = returning && !exploring && departures.get(location.hash);
  const landing = left || (exploring ? byId("explorer-title") : (target?.querySelector(":scope > summary") ?? target));
  if (landing?.tabIndex < 0) landing.tabIndex = -1;
  landing?.focus({ preventScroll: true });
  if (returning) scrollTo(0, history.state.y);
  // On a phone the controls fill the screen, so scroll past them to the replies that the link is for.
  else if (exploring && Object.keys(keys).length && byId("pairs").offsetTop > innerHeight - 150) byId("tally").scrollIntoView();
  else if (target && !exploring && name !== "findings") target.scrollIntoView();
  else scrollTo(0, 0);
}

const departures = new Map();
history.scrollRestoration = "manual";
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.matches(".skip")) return Object.assign(byId("main"), { tabIndex: -1 }).focus();
  keepPlace();
  departures.set(location.hash, link);
  history[link.hash === location.hash ? "replaceState" : "pushState"](null, "", link.hash);
  route(true);
});
addEventListener("popstate", () => route(true));
addEventListener("pagehide", keepPlace);

// On paper nothing can be unfolded. The long tables stay in their files.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open], .table, #effects)")];
  for (const fold of unfolded) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of unfolded) fold.open = false;
});
route(Boolean(location.hash) || history.state !== null);

// What is searched for and chosen, and the keys and buttons that change it.

const view = { query: "", found: null, node: null, finding: null, origin: null, timer: 0, isZoomed: false };

/** The findings or tasks that the search and the chosen switch leave, each with its places that they mean. */
function narrowed(items, found) {
  const picked = found ?? new Map(items.map((item) => [item, item.places]));
  if (!view.node) return picked;
  const isHere = (place) => place.node === view.node || place.node?.ends.some(({ far }) => !place.node.switch && far.node === view.node);
  const atSwitch = [...picked].filter(([item]) => item.switches.has(view.node));
  return new Map(atSwitch.map(([item, places]) => [item, places.filter(isHere)]));
}
const tasksInView = () => [...narrowed(work, view.found?.work).keys()];

function setSection(id, note, ...content) {
  refill($(`#${id} h2 .quiet`), note);
  refill($(`#${id} .content`), content);
}

function updateLists() {
  const filter = [view.query && `matching “${view.query}”`, view.node && `at ${view.node.label}`].filter(Boolean).join(" ");
  const note = (count, all, whole) => (!all ? "none" : filter ? `${figure(count)} of ${figure(all)}, ${filter}` : whole);
  const [picked, tasks] = [narrowed(findings, view.found?.findings), tasksInView()];
  setSection("findings", note(picked.size, findings.length, `${figure(findings.length)}, worst first`), drawFindings(picked));
  setSection("work", note(tasks.length, work.length, counted(work.length, "cable to touch", "cables to touch")), drawWork(tasks));
  $("#copy").textContent = "Copy";
  const hidden = [[findings.length - picked.size, "finding"], [work.length - tasks.length, "cable to touch", "cables to touch"]];
  const some = hidden.filter(([count]) => count).map((count) => counted(...count)).join(" and ");
  $("#filtered").textContent = some && `Not complete: only what is ${filter} is here. That hides ${some}.`;
}

/** Lights up what is chosen or found, and gives the first switch of it. */
function lightMap() {
  if (!switches.length) return undefined;
  const { node, finding, found } = view;
  if (finding) return light(finding.blamed, finding.hurt, worst([finding.severity]) ?? "match");
  if (node) return light({ switches: [node], links: node.ends.filter(({ far }) => far.node?.switch).map(({ link }) => link) });
  if (!found) return light(NOTHING);
  const ofCables = [...found.links.values()].flat().map((end) => (end.node?.switch ? end.node : end.far.node));
  const ofFindings = found.links.size ? [] : [...found.findings.keys()].flatMap(({ blamed }) => blamed.switches);
  return light({ switches: [...found.switches, ...ofCables, ...ofFindings].filter((it) => it?.switch), links: [...found.links.keys()] });
}

function updateChoice() {
  const { node, finding } = view;
  const panel = $("#chosen");
  panel.hidden = !node && !finding;
  panel.className = finding?.severity ?? "";
  const heading = (...title) => html("h3", {}, title, " ", button(finding ? "Back to the list" : "Close", goBack));
  if (finding) refill(panel, heading(html("b", {}, finding.severity), ` ${finding.check}`), drawChosenFinding(finding));
  else if (node) refill(panel, heading(node.label, drawGuid(node)), drawBox(node));
  saveView();
  return lightMap();
}

/** The address keeps the search and the choice, for a reload or a colleague. */
function saveView() {
  const parts = Object.entries({ q: view.query, switch: view.node?.label, finding: view.finding?.id });
  const hash = `${new URLSearchParams(parts.filter(([, value]) => value))}`;
  // Safari refuses more than a few changes each second.
  try {
    if (hash !== location.hash.slice(1)) history.replaceState(null, "", hash ? `#${hash}` : location.href.split("#")[0]);
  } catch {
    // The next change saves it.
  }
}

function restoreView() {
  const saved = new URLSearchParams(location.hash.slice(1));
  setQuery(($("#search").value = saved.get("q") ?? ""));
  const node = switches.find(({ label }) => label === saved.get("switch"));
  const finding = findings.find(({ id }) => id === saved.get("finding"));
  if (node) chooseSwitch(node, true);
  if (finding && isOnMap(finding)) chooseFinding(finding, $("#search"));
}

function reveal(node) {
  centre(node.shape);
  $("#fabric").scrollIntoView();
  node.shape.scrollIntoView({ block: "nearest" });
  node.shape.focus({ preventScroll: true });
}

function chooseSwitch(node, isFromAfar) {
  Object.assign(view, { node: view.node === node && !isFromAfar ? null : node, finding: null });
  updateLists();
  updateChoice();
  if (isFromAfar) reveal(node);
}

function chooseFinding(finding, origin) {
  Object.assign(view, { finding, origin });
  reveal(updateChoice());
}

/** Lets go of the chosen finding, or else of the switch, or else of the search. */
function goBack() {
  const { finding, node, origin } = view;
  if (finding) {
    view.finding = null;
    updateChoice();
    origin.focus();
  } else if (node) {
    chooseSwitch(node);
    node.shape.focus();
  } else if (view.query) setQuery(($("#search").value = ""));
}

function setQuery(text) {
  const query = text.trim();
  const found = query ? search(query) : null;
  Object.assign(view, { query, found, node: null, finding: null });
  $("#found").hidden = !found;
  $("#status").textContent = found ? describeFound(found) : "";
  if (found) setSection("found", `for “${query}”: ${describeFound(found)}`, drawFound(found));
  updateLists();
  const first = updateChoice();
  if (first) centre(first.shape);
  if (found) scrollTo(0, 0);
}

/** A large fabric is searched once the typing pauses. */
function onInput({ target }) {
  clearTimeout(view.timer);
  if (links.length > 20_000) view.timer = setTimeout(() => setQuery(target.value), 250);
  else setQuery(target.value);
}

/** Draws the map anew by `draw`, and keeps the keyboard's place in it. */
function redrawMap(draw) {
  if (!switches.length) return;
  const stop = switches.find((node) => node.shape?.tabIndex === 0);
  const hasFocus = sheet.contains(document.activeElement);
  draw();
  drawCables();
  lightMap();
  if (stop) centre(stop.shape);
  if (hasFocus) stop.shape.focus({ preventScroll: true });
}

const fitMap = () => redrawMap(() => (view.isZoomed ? drawSwitches(zoom) : fitSwitches(innerHeight * (innerWidth > 760 ? 0.7 : 0.55))));

function zoomBy(step) {
  view.isZoomed = true;
  if (ZOOMS[zoom + step]) redrawMap(() => drawSwitches(zoom + step));
}

function copyWork() {
  // Unlike navigator.clipboard, this works on a page that is served without TLS.
  const put = (event) => {
    event.clipboardData.setData("text/plain", workAsText(tasksInView()));
    event.preventDefault();
    $("#copy").textContent = `Copied ${figure(tasksInView().length)}`;
  };
  addEventListener("copy", put);
  document.execCommand("copy");
  removeEventListener("copy", put);
}

function onKey(event) {
  const { key, target } = event;
  if (target === $("#search")) return;
  if (event.ctrlKey || event.metaKey || event.altKey) {
    // To select all is to select what is folded too.
    if (key === "a") unfold($("#lists"));
    return;
  }
  const step = { "+": 1, "=": 1, "-": -1 }[key];
  if (key === "/") $("#search").select();
  else if (key === "Escape") goBack();
  else if (step && $("#fabric").contains(target)) zoomBy(step);
  else if (key.startsWith("Arrow") && target.matches(".switch")) neighbour(target, key)?.focus();
  else return;
  event.preventDefault();
}

function start() {
  $("main").hidden = false;
  $("#verdict").className = report.verdict;
  // What was not checked has a line of its own, as the header stays on the screen.
  const [, verdict, scope = ""] = /^(.*?)(?:; ((?:not checked|checked in part): .*))?$/.exec(report.headline);
  $("h1").textContent = verdict;
  $("#scope").textContent = scope.replace(/^./, (first) => first.toUpperCase());
  refill($("#sources"), data.sources.map(([label, text]) => [html("span", {}, html("b", {}, label), ` ${text}`), " "]));
  $("#fabric").hidden = !switches.length;
  $("#work").hidden = !work.length;
  $("#congestion").hidden = !report.congestion.length;
  const span = report.interval_seconds ? "between the two readings" : "since their counters were cleared";
  setSection("congestion", `The ports that waited longest ${span}. Waiting alone is no fault.`, drawCongestion());
  setSection("checks", "Each is named for the fault that it looks for.", drawChecks(report.checks));
  $("#record").hidden = !record;
  if (record) refill($("#record .content"), drawRecord());
  $("#plain").remove();
  fitMap();
  restoreView();

  let width = innerWidth;
  addEventListener("resize", () => {
    // A phone changes its height at each scroll.
    if (width !== innerWidth && !$("#map.paper")) fitMap();
    width = innerWidth;
  });
  addEventListener("hashchange", restoreView);
  addEventListener("keydown", onKey);
  addEventListener("beforeprint", beforePrint);
  addEventListener("afterprint", afterPrint);
  sheet.addEventListener("focusin", ({ target }) => setStop(target));
  $("#search").addEventListener("input", onInput);
  $("#zoom-in").addEventListener("click", () => zoomBy(1));
  $("#zoom-out").addEventListener("click", () => zoomBy(-1));
  $("#copy").addEventListener("click", copyWork);
  $("#print-work").addEventListener("click", () => printOnly("work"));
  $("#print-record").addEventListener("click", () => printOnly("record"));
}

start();

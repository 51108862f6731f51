// The tables and lists.

const drawPort = ({ port }) => port !== null && [" ", html("span", { class: "number" }, `port ${port}`)];
const drawName = (place) => [labelOf(place), drawPort(place)];
const drawGuid = ({ guid, name }) => guid && guid !== name && [" ", html("span", { class: "guid" }, guid)];
const drawPlace = (place) => [drawName(place), drawGuid(place)];
const drawPlaces = (places) => lines(places, drawPlace, 3);
const drawEvidence = ({ evidence }) => lines(evidence, (line) => line, 5);
const drawState = ({ mode, severity }) => [mode, severity && [" ", html("b", {}, severity)]];
const labelled = (label, ...content) => html("div", { class: "labelled" }, html("strong", {}, `${label}:`), " ", html("div", {}, content));
const isOnMap = ({ blamed, hurt }) => blamed.switches.length + hurt.switches.length > 0;
/** The list of a whole cluster can fill a page, so a long one is cut. */
const hostsText = (count, list) => count && `${counted(count, "host")}: ${list.length > 200 ? `${list.slice(0, 200)}…` : list}`;

function drawChosenFinding(finding) {
  const key = (place) => `${place.guid} ${place.name} ${place.port}`;
  const blamed = new Set(finding.culprits.map(key));
  const victims = finding.affected.filter((place) => !blamed.has(key(place)));
  const lost = finding.blamed.switches.filter((node) => node.absent);
  return [
    labelled("At fault", drawPlaces([...lost, ...finding.culprits])),
    html("p", {}, html("strong", {}, "What to do:"), ` ${finding.advice}`),
    drawEvidence(finding),
    victims.length && labelled("Affected", drawPlaces(victims)),
    finding.hosts.length && labelled(counted(finding.hosts.length, "host"), finding.hostList),
  ];
}

/** `picked` has each finding to show, with the places of it that are asked for. */
function drawFindings(picked) {
  const affected = (finding) => {
    const asked = new Set(picked.get(finding));
    const some = finding.affected.filter((place) => asked.has(place));
    if (!some.length || some.length === finding.affected.length) return drawPlaces(finding.affected);
    return [drawPlaces(some), html("p", { class: "quiet" }, `and ${figure(finding.affected.length - some.length)} that do not match`)];
  };
  const columns = {
    Check: (it) => [html("b", {}, it.severity), " ", html("div", {}, it.checks.join(", ")), isOnMap(it) && button("Show on map", (event) => chooseFinding(it, event.target))],
    Where: (it) => (it.ends.length ? drawPlaces(it.ends) : affected(it)),
    Evidence: (it) => [drawEvidence(it), it.ends.length && affected(it), html("p", { class: "quiet" }, hostsText(it.hosts.length, it.hostList))],
    "What to do": (it) => it.advice,
  };
  return table([...picked.keys()], columns, 100);
}

function drawWork(tasks) {
  const drawEnds = (ends) => (ends.length ? lines(bothEnds(ends), (end) => (end ? drawName(end) : "not known"), 2) : "no cable");
  const columns = {
    Action: (it) => [html("b", {}, it.severity), " ", html("strong", {}, it.action), " ", html("div", {}, it.check)],
    Now: (it) => drawEnds(it.now),
    "Should be": (it) => (it.action === "reseat" ? "the same" : drawEnds(it.wanted)),
    Notes: (it) => [lines(it.notes, (line) => line, Infinity), html("p", { class: "quiet" }, hostsText(it.hosts, it.host_list))],
    "What to do": (it) => it.advice,
  };
  return table(tasks, columns, 1000);
}

/** The work list for a spreadsheet, which must take no name for a formula or a quoted cell. */
function workAsText(tasks) {
  const ends = ["Now A", "Now B", "Should be A", "Should be B"].flatMap((end) => [end, `${end} port`]);
  const row = (it) => [it.action, ...[it.now, it.wanted].flatMap(bothEnds).flatMap((end) => [end && labelOf(end), end?.port]), it.check, it.notes.join("; "), it.severity, it.advice, it.host_list];
  const cell = (value) => `${value ?? ""}`.replace(/\s+/g, " ").replace(/^ ?[=+\-@"]/, "'$&");
  return [["Action", ...ends, "Check", "Notes", "Severity", "What to do", "Hosts"], ...tasks.map(row)].map((cells) => `${cells.map(cell).join("\t")}\n`).join("");
}

const OUTCOMES = { found: "Found faults", skipped: "Could not run", passed: "Passed", ignored: "Turned off" };

/** A check's summary describes its fault, so it is kept away from the word "passed". */
function drawChecks(checks) {
  const drawCheck = ({ check, looks_for: fault }) => [html("span", { title: `Looks whether ${fault}` }, check), " "];
  return Object.entries(OUTCOMES).map(([outcome, heading]) => {
    const reasons = [...groupBy(checks.filter((check) => check.outcome === outcome), (check) => check.reason)];
    const drawReason = ([reason, some]) => html("dd", {}, some.map(drawCheck), quiet(reason));
    return reasons.length && html("dl", { class: outcome }, html("dt", {}, heading), reasons.map(drawReason));
  });
}

function describeFound(found) {
  const hosts = new Set(found.adapters.map((node) => node.host).filter(Boolean));
  const counts = [
    [hosts.size, "host"],
    [found.adapters.length, "adapter"],
    [found.switches.length, "switch", "switches"],
    [found.links.size, "cable"],
    [found.checks.length, "check"],
    [found.work.size, "cable to touch", "cables to touch"],
  ];
  const parts = counts.filter(([count]) => count).map((count) => counted(...count));
  if (found.hasPort && !found.links.size && found.switches.length + found.adapters.length) parts.push("no cable at that port");
  return found.isAny ? [...parts, found.findings.size ? counted(found.findings.size, "finding") : "no finding"].join(", ") : "no match";
}

function drawFound(found) {
  const drawSwitchName = (node) => button(node.label, () => chooseSwitch(node, true));
  const drawEnd = (end) => (end.node?.switch ? [drawSwitchName(end.node), drawPort(end)] : drawPlace(end));
  const cables = [...found.links].map(([link, [end]]) => ({ ...link, end }));
  // Sorting all the cables of a large fabric would hold up the typing.
  if (cables.length < 5000) cables.sort((a, b) => byName(placeText(a.end), placeText(b.end)));
  const rail = ({ end }) => !end.node?.switch && end.far.node?.rail && `rail ${end.far.node.rail}`;
  const columns = { From: (it) => drawEnd(it.end), To: (it) => [drawEnd(it.end.far), quiet(rail(it))], Link: drawState };
  const drawMatch = (node) => [drawSwitchName(node), quiet(`${tierName(node.tier)}${node.pod ? `, pod ${node.pod}` : ""}`)];
  return [lines(found.switches, drawMatch, 3), table(cables, columns, 10), drawChecks(found.checks)];
}

function drawPorts(ends) {
  const drawEnd = ({ port, far, link }) =>
    html("li", { class: link.severity ?? "", title: far.guid ?? "" }, html("span", { class: "port" }, `${port ?? "?"}`), ` ${placeText(far)} `, html("span", { class: "quiet" }, drawState(link)));
  return html("ul", {}, ends.map(drawEnd));
}

/** A director opens into its chips, each with its ports. The planes of a switch share their ports. */
function drawBox(node) {
  const drawChip = (chip) => [chip.name, drawGuid(chip)];
  if (node.kind !== "director") return [drawPorts(node.ends), node.kind && labelled("Planes", lines(node.chips, drawChip, Infinity))];
  const byChip = groupBy(node.ends, (end) => end.guid);
  return node.chips.map((chip) => {
    const ends = byChip.get(chip.guid) ?? [];
    const severity = worst(ends.map(({ link }) => link.severity));
    const summary = html("summary", { class: severity ?? "" }, drawChip(chip), " ", html("b", {}, severity));
    return html("details", severity ? { open: "" } : {}, summary, drawPorts(ends));
  });
}

function drawCongestion() {
  const ticks = (port) => Math.ceil(port.ticks_per_second ?? port.wait_ticks);
  const columns = {
    Sender: (it) => drawPlace(it.sender),
    "Waiting for": (it) => it.receiver && drawPlace(it.receiver),
    [`PortXmitWait, in ticks${report.interval_seconds ? " a second" : ""}`]: (it) => [
      html("meter", { value: ticks(it), max: ticks(report.congestion[0]) }),
      ` ${it.saturated ? "saturated" : figure(ticks(it))}`,
    ],
  };
  return table(report.congestion, columns, Infinity);
}

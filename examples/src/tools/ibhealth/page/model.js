// The data as objects. A node is an adapter or the box of a switch. A place has a name, a GUID, a
// port and perhaps its node; so has each end of a cable.

const data = JSON.parse($("#data").textContent);
const { report, nodes, work } = data;
const { findings, record } = report;

const byName = new Intl.Collator("en", { numeric: true }).compare;

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

/** Notes leave no mark on the map. */
const worst = (severities) => ["critical", "warning"].find((one) => severities.includes(one));

const bothEnds = ([a, b]) => [a, b];
/** A switch goes by its label, which is its name without the model. A chip of a director keeps its name. */
const labelOf = ({ name, node }) => (node?.switch && node.kind !== "director" ? node.label : name);
const placeText = (place) => labelOf(place) + (place.port === null ? "" : ` port ${place.port}`);

const nodesByGuid = new Map();
for (const node of nodes) {
  Object.assign(node, { node, port: null, ends: [] }, node.switch);
  node.guids = [node.guid, ...(node.port_guids ?? []), ...(node.chips ?? []).map((chip) => chip.guid)].filter(Boolean);
  for (const guid of node.guids) nodesByGuid.set(guid, node);
}
const switches = nodes.filter((node) => node.switch).sort((a, b) => byName(a.after ?? a.label, b.after ?? b.label) || a.absent - b.absent);

/** Gives a place of the report its node. */
const locate = (place) => place && Object.assign(place, { node: nodesByGuid.get(place.guid) });

/** An end has no node where nothing is known of it but, perhaps, a name. */
function makeEnd([where, port, chip], link) {
  const node = typeof where === "number" ? nodes[where] : undefined;
  const { name, guid } = node?.chips?.[chip] ?? node ?? { name: where };
  const end = { node, port, link, name, guid };
  node?.ends.push(end);
  return end;
}

const links = data.links.map(([a, b, mode, absent]) => {
  const link = { mode, absent: Boolean(absent) };
  link.places = [makeEnd(a, link), makeEnd(b, link)];
  link.places.forEach((end, index) => (end.far = link.places[1 - index]));
  link.isInner = a[0] === b[0] && link.places[0].node?.kind === "director";
  return link;
});
const trunks = links.filter(({ places, isInner }) => !isInner && places.every(({ node }) => node?.switch));

for (const node of switches) {
  node.ends.sort((a, b) => a.port - b.port);
  node.hostEnds = node.ends.filter(({ far }) => (far.node ? !far.node.switch : node.tier === 0));
}

const resolve = (marks) => ({ switches: marks.switches.map((index) => nodes[index]), links: marks.links.map((index) => links[index]) });
const switchesOf = (link) => link.places.map(({ node }) => node).filter((node) => node?.switch);

findings.forEach((finding, index) => {
  const { culprits, victims, shown, host_list: hostList } = data.marks[index];
  [finding.ends, finding.affected, finding.culprits].flat().forEach(locate);
  Object.assign(finding, { blamed: resolve(culprits), hurt: resolve(victims), hostList });
  // A finding is at both ends of its cables, whichever it names.
  const marks = [finding.blamed, finding.hurt];
  const ends = marks.flatMap((mark) => mark.links).flatMap((link) => link.places);
  finding.places = [...finding.ends, ...finding.affected, ...ends, ...finding.blamed.switches];
  finding.switches = new Set([...finding.places.map(({ node }) => node), ...finding.hurt.switches]);

  const [severity, atRest] = [worst([finding.severity]), resolve(shown)];
  for (const one of [...atRest.switches, ...atRest.links]) one.severity = worst([one.severity, severity]);
  // The ports that led to a lost switch are sound, so they do not colour their own switches.
  const isOwn = (link) => !switchesOf(link).some((node) => node.absent);
  for (const link of atRest.links.filter(isOwn)) link.blame = link.severity;
});

for (const task of work) {
  task.places = [...task.now, ...task.wanted].map(locate).concat(links[task.link]?.places ?? []);
  task.switches = new Set(task.places.map(({ node }) => node));
}
for (const port of report.congestion) [port.sender, port.receiver].forEach(locate);

// The map. The browser lays out pods and switches as text, and the cables are drawn over them.

const TIER_NAMES = ["Leaf", "Spine", "Core"];
/** More lines than this would hide the map. Faults still show on their switches. */
const MOST_LINES = 300;
const IS_SMALL = switches.length <= 200;
const hostPorts = (some) => some.flatMap((node) => node.hostEnds).filter(({ link }) => !link.absent).length;
const ZOOMS = ["dots", "cells", "names", "ports"].slice(0, hostPorts(switches) > 20_000 ? 3 : 4);

const sheet = $("#sheet");
let zoom = 0;
const hasNames = () => zoom >= ZOOMS.indexOf("names");

/** Whether the names of all switches fit into a dozen rows. */
const hasRoomForNames = () => switches.length * 7 * parseInt(labelWidth(switches)) <= 12 * sheet.offsetWidth;

const tierName = (tier) => (data.has_tiers ? (TIER_NAMES[tier] ?? `Tier ${tier + 1}`) : "No tiers");
const caption = (...parts) => html("p", { class: "caption" }, parts.filter(Boolean).join(", "));
const drop = () => html("div", { class: "drop" });
const sortedGroups = (items, key) => [...groupBy(items, key)].sort(([a], [b]) => (a ?? Infinity) - (b ?? Infinity));

function drawHostPort(end) {
  const kind = classes(end.link.severity, end.link.absent && "absent");
  return (end.shape = html("i", { class: kind, title: `port ${end.port}: ${placeText(end.far)}` }));
}

function drawSwitch(node) {
  const hasPorts = ZOOMS[zoom] === "ports";
  const ends = hasPorts ? node.ends.filter((end) => !node.hostEnds.includes(end)) : node.ends;
  const severity = worst([node.severity, ...ends.map(({ link }) => link.blame)]);
  const rail = node.rail && `rail ${node.rail}`;
  const box = node.kind && counted(node.chips.length, node.kind === "planes" ? "plane" : "chip");
  const title = [node.label, tierName(node.tier), rail, box, node.absent && "not seen", severity].filter(Boolean).join(", ");
  return (node.shape = html(
    "button",
    { class: classes("switch", severity, node.absent && "absent", box && "box"), title, tabindex: -1, click: () => chooseSwitch(node) },
    hasNames() && [node.label, quiet(rail), quiet(box)],
    hasPorts && html("span", { class: "sockets" }, node.hostEnds.map(drawHostPort)),
  ));
}

/** The leaves of a rail group, by rail. */
function drawGroup(leaves) {
  const title = `Rail group ${leaves[0].rail_group}`;
  const shapes = sortedGroups(leaves, (leaf) => leaf.rail).map(([, onRail]) => onRail.map(drawSwitch));
  return html("div", { class: "band group", title }, shapes, hasNames() && caption(title));
}

/** One tier of one frame. */
function drawBand(members) {
  const groups = sortedGroups(members, (node) => node.rail_group);
  const isGrouped = groups.some(([group, leaves]) => group && leaves.length > 1);
  const draw = ([group, leaves]) => (group ? drawGroup(leaves) : leaves.map(drawSwitch));
  return html("div", { class: "band", style: `--label: ${labelWidth(members)}` }, isGrouped ? groups.map(draw) : members.map(drawSwitch));
}

/** A longer label takes several lines. */
const labelWidth = (members) => `${Math.min(members.reduce((most, node) => Math.max(most, node.label.length), 12), 24) + 3}ch`;
const tiersOf = (members) => sortedGroups(members, (node) => -node.tier).map(([, tier]) => tier);
const railsOf = (members) => [...new Set(members.map((node) => node.rail).filter(Boolean))].sort((a, b) => a - b);

function drawUpperTier(members) {
  const title = caption(tierName(members[0].tier), counted(members.length, "switch", "switches"));
  return [html("div", { class: "frame" }, title, drawBand(members)), drop()];
}

function drawPod([pod, members]) {
  const rails = railsOf(members);
  const name = pod ? `Pod ${pod}` : data.has_tiers ? "In no pod" : "Not a tree, so no tiers";
  const title = caption(name, rails.length && (rails.length > 1 ? `${rails.length} rails` : `rail ${rails[0]}`));
  const bands = tiersOf(members).map((tier, index) => [index && drop(), drawBand(tier)]);
  return html("div", { class: "frame" }, title, bands, caption(counted(hostPorts(members), "host port")));
}

const boxOf = (it) => ({ x: it.offsetLeft + it.offsetWidth / 2, top: it.offsetTop, bottom: it.offsetTop + it.offsetHeight });

/** A curve from the bottom of one box to the top of the other, or an arch if they are level. */
function curve(pair, shift = 0) {
  const [upper, lower] = pair.map(boxOf).sort((a, b) => a.top - b.top);
  const [x1, x2, y2] = [upper.x + shift, lower.x + shift, lower.top];
  const [y1, bend] = upper.bottom <= y2 ? [upper.bottom, (y2 - upper.bottom) / 3] : [upper.top, 0];
  const loop = !bend && x1 === x2 ? 5 : 0;
  return `M${x1 - loop},${y1} C${x1 - loop},${y1 + (bend || -20)} ${x2 + loop},${y2 - (bend || 20)} ${x2 + loop},${y2}`;
}

/** Parallel cables run side by side, where there is room. */
function drawCable(link, kind = classes(link.severity, !link.blame && "minor")) {
  const [a, b] = link.places;
  const parallel = hasNames() ? a.node.ends.filter(({ far }) => far.node === b.node).map((end) => end.link) : [link];
  const shift = (parallel.indexOf(link) - (parallel.length - 1) / 2) * Math.min(10, 60 / parallel.length);
  return svg("path", { class: classes(kind, link.absent && "absent"), d: curve([a.node.shape, b.node.shape], shift) });
}

/** Where cables are too many to draw, the style sheet puts one thick line between the tiers. */
function drawCables() {
  const isEach = hasNames() && trunks.length <= MOST_LINES;
  const isFaulty = (link) => link.severity || link.absent;
  // The worst are drawn last, on top.
  const faulty = trunks.filter(isFaulty).sort((a, b) => (a.severity === "critical") - (b.severity === "critical"));
  const drawn = [isEach ? trunks.filter((link) => !isFaulty(link)) : [], faulty.length <= MOST_LINES ? faulty : faulty.filter(({ blame }) => blame === "critical").slice(0, MOST_LINES)];
  $("#frames").classList.toggle("bundled", !isEach);
  refill($("#cables"), drawn.flat().map((link) => drawCable(link)));
}

function drawSwitches(level) {
  zoom = level;
  sheet.className = classes(ZOOMS[zoom], IS_SMALL && "small");
  $("#map").classList.toggle("whole", hasRoomForNames());
  sheet.style.setProperty("--label", labelWidth(switches));
  const upper = tiersOf(switches.filter((node) => node.tier > 1));
  const pods = sortedGroups(switches.filter((node) => node.tier < 2), (node) => node.pod);
  // Where a pod is one rail, the pods of a rail stand in one column.
  const isByRail = railsOf(switches).length > 1 && pods.every(([, members]) => railsOf(members).length <= 1);
  sheet.style.setProperty("--across", isByRail ? railsOf(switches).length : pods.length);
  refill($("#frames"), upper.map(drawUpperTier), html("div", { class: "pods" }, pods.map(drawPod)));
  $(".switch").tabIndex = 0;
  $("#zoom-out").setAttribute("aria-disabled", zoom === 0);
  $("#zoom-in").setAttribute("aria-disabled", zoom === ZOOMS.length - 1);
}

/** Takes the closest zoom at which the whole map is no taller than `height`. A few switches keep their names even so. */
function fitSwitches(height) {
  let level = IS_SMALL ? ZOOMS.length - 1 : ZOOMS.indexOf("cells");
  const farthest = hasRoomForNames() ? ZOOMS.indexOf("names") : 0;
  do drawSwitches(level);
  while (sheet.offsetHeight > height && level-- > farthest);
}

const NOTHING = { switches: [], links: [] };

/** Outlines what is `meant` and, more faintly, what is `hurt` by it. Gives the first switch. */
function light(meant, hurt = NOTHING, kind = undefined) {
  const [found, victims] = [new Set(meant.switches), new Set(hurt.switches)];
  const [cables, hurtCables] = [new Set(meant.links), new Set(hurt.links)];
  const mark = (shape, isMeant, isHurt) => {
    shape.classList.toggle("match", isMeant);
    shape.classList.toggle("victim", isHurt && !isMeant);
  };
  for (const node of switches) mark(node.shape, found.has(node), victims.has(node));
  if (ZOOMS[zoom] === "ports") {
    for (const { shape, link } of switches.flatMap((node) => node.hostEnds)) mark(shape, cables.has(link), hurtCables.has(link));
  }
  const draw = (some, kindOf) => trunks.filter((link) => some.has(link)).slice(0, MOST_LINES).map((link) => drawCable(link, kindOf(link)));
  refill($("#lit"), draw(hurtCables, () => "victim"), draw(cables, (link) => kind ?? link.severity ?? "match"));
  // A chosen finding dims those of all others.
  $("#map").classList.toggle("focused", kind !== undefined);
  $("#cables").classList.toggle("faint", kind !== undefined || $("#lit").children.length > 0);
  return meant.switches[0] ?? hurt.switches[0];
}

/** The map is one stop of the Tab key. */
function setStop(shape) {
  $(".switch[tabindex='0']").tabIndex = -1;
  shape.tabIndex = 0;
}

function centre(shape) {
  setStop(shape);
  $("#map").scrollTop = shape.offsetTop - ($("#map").clientHeight - shape.offsetHeight) / 2;
}

/** The switch that an arrow key leads to: the next in order, or the nearest above or below. */
function neighbour(shape, key) {
  const shapes = [...sheet.querySelectorAll(".switch")];
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step) return shapes[shapes.indexOf(shape) + step];
  const [from, way] = [boxOf(shape), key === "ArrowUp" ? -1 : 1];
  const ahead = shapes.map((other) => ({ other, ...boxOf(other) })).filter(({ top }) => (top - from.top) * way > 0);
  const distance = ({ x, top }) => Math.abs(x - from.x) + 4 * Math.abs(top - from.top);
  return ahead.sort((a, b) => distance(a) - distance(b))[0]?.other;
}

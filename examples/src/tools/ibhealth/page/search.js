// Finds what has every word of a query: as whole words if anything does, or else as parts.

const GUIDS = /0x[0-9a-f]{16}/gi;
const PORT = /(?:(?:^|\s)port\s*|\/)(\d+)(?=\s|$)/i;
const GROUP = /(?:^|\s)(rail|pod)\s*(\d+)(?=\s|$)/i;
const MOST_IN_A_LIST = 100_000;

/** `gpu09` for `gpu09.example.org`. */
const withoutDomain = (name) => name.replace(/\.[a-z].*/i, "");

/** The names of a host list such as `gpu[08-10,12],io1`, in lower case. */
function expand(list) {
  const names = new Set();
  const open = list.toLowerCase().match(/(?:\[[^\]]*\]|[^,])+/g) ?? [];
  while (open.length && names.size + open.length < MOST_IN_A_LIST) {
    const name = open.pop();
    const [, before, ranges, after] = /^(.*?)\[([\d,-]+)\](.*)$/.exec(name) ?? [];
    if (!ranges) names.add(withoutDomain(name));
    for (const [first, last = first] of ranges?.split(",").map((range) => range.split("-")) ?? []) {
      for (let n = Number(first); n <= Math.min(last, Number(first) + MOST_IN_A_LIST); n++) {
        open.push(before + `${n}`.padStart(first.length, "0") + after);
      }
    }
  }
  return names;
}

/** A test of a text and its node for one word. Only what looks like a GUID is sought in GUIDs. */
function wordTest(word, isWhole) {
  if (/\[[\d,-]+\]|\w,\w/.test(word)) {
    const names = expand(word);
    return (text) => text.toLowerCase().split(/[\s;:]+/).some((name) => names.has(withoutDomain(name)));
  }
  const literal = word.replace(/[^\w\u0080-\uffff]/g, "\\$&");
  const pattern = new RegExp(isWhole ? `(^|[^a-z0-9])${literal}($|[^a-z0-9])` : literal, "i");
  const digits = /^(?:0x([0-9a-f]+)|([0-9a-f]{6,}))$/i.exec(word.replaceAll(":", ""))?.slice(1).join("").toLowerCase();
  const isInGuid = (guid) => guid.toLowerCase().includes(digits);
  const hasGuid = (text, node) => [...(node?.guids ?? []), ...(text.match(GUIDS) ?? [])].some(isInGuid);
  return (text, node) => (pattern.test(text) && pattern.test(text.replace(GUIDS, ""))) || (digits && hasGuid(text, node));
}

function findAll(query, isWhole) {
  const port = PORT.exec(query)?.[1];
  const [, group, number] = GROUP.exec(query) ?? [];
  const words = query.replace(PORT, " ").replace(GROUP, " ").split(/[\s/]+/).filter(Boolean);
  const tests = words.map((word) => wordTest(word, isWhole));
  if (group) tests.push((_, node) => node?.[group.toLowerCase()] === Number(number));
  const isIn = (test, { name, node }) => test(name, node) || (node?.label && test(node.label));
  const isNamed = (place) => tests.some((test) => isIn(test, place));
  const isAtPort = (place) => port === undefined || place.port === Number(port);

  /** The places that the query means, if it fits `title` and `places` together; or else null. */
  function pick(places, title = "", prose = []) {
    // Prose names other places than its own, so it cannot say whose port is meant.
    const text = [title, ...(port === undefined ? prose : [])].join(" ");
    if (!tests.every((test) => test(text) || places.some((place) => isIn(test, place)))) return null;
    const named = places.filter(isNamed);
    const full = named.filter((place) => tests.every((test) => test(title) || isIn(test, place)));
    const meant = [full, named, places].find((some) => some.length)?.filter(isAtPort) ?? [];
    return meant.length || port === undefined ? meant : null;
  }

  function pickAll(items, title, prose) {
    const picked = new Map();
    for (const item of items) {
      const places = pick(item.places, title(item), prose(item));
      if (places) picked.set(item, places);
    }
    return picked;
  }

  const isCalled = (place) => tests.length > 0 && tests.every((test) => isIn(test, place));
  const called = nodes.filter((node) => (node.switch || node.ends.length) && isCalled(node));
  return {
    switches: called.filter((node) => node.switch),
    adapters: called.filter((node) => !node.switch),
    links: pickAll(links, () => "", () => []),
    findings: pickAll(findings, (it) => [it.severity, ...it.checks].join(" "), (it) => [it.id, ...it.evidence, it.hosts.join(" ")]),
    work: pickAll(work, (it) => `${it.severity} ${it.check} ${it.action}`, (it) => it.notes),
    checks: port === undefined ? report.checks.filter(({ check }) => isCalled({ name: check })) : [],
    hasPort: port !== undefined,
  };
}

function search(query) {
  const isAny = (found) => Object.values(found).some((some) => some.length || some.size);
  // The fabric may know a host without its domain.
  const bare = query.split(" ").map(withoutDomain).join(" ");
  let found = findAll(query, true);
  if (!isAny(found) && bare !== query) found = findAll(bare, true);
  if (!isAny(found)) found = findAll(query, false);
  return { ...found, isAny: isAny(found) };
}

// The record of what was tested, for a vendor and a customer to sign.

const QUANTITIES = {
  "raw-ber": ["Bit errors before FEC", (rate) => (rate ? rate.toExponential(0) : "0")],
  "effective-ber": ["Bit errors after FEC", (rate) => (rate ? rate.toExponential(0) : "0")],
  "symbol-ber": ["Symbol errors", (rate) => (rate ? rate.toExponential(0) : "0")],
  light: ["Light received, weakest lane", (dbm) => `${dbm.toFixed(1)} dBm`],
  temperature: ["Module temperature", (celsius) => `${celsius.toFixed(0)} °C`],
  load: ["Traffic, as a part of the rate", (share) => `${(100 * share).toFixed(1)}%`],
};

function drawSpreads() {
  const show = (spread, value) => QUANTITIES[spread.quantity][1](value);
  const drawWorst = (spread) => spread.worst.map(([place, value]) => html("div", {}, `${show(spread, value)} at ${placeText(locate(place))}`));
  const columns = {
    Measured: (it) => [QUANTITIES[it.quantity][0], quiet(counted(it.ports, "port"))],
    "Least, median, most": (it) => [it.least, it.median, it.most].map((value) => show(it, value)).join(", "),
    Limit: (it) => (it.limit === null ? "none" : show(it, it.limit)),
    "Worst ports": drawWorst,
  };
  return table(record.spreads, columns, Infinity);
}

function describeTraffic() {
  if (record.idle_ports === null) return "The counters were read once, so it is not known whether the links carried traffic.";
  const { ports } = record.spreads.find(({ quantity }) => quantity === "load");
  const idle = `${figure(record.idle_ports)} of ${counted(ports, "port")} sent less than 1% of their rate`;
  return record.idle_ports ? `${idle}. An idle link proves little: it counts no damaged packets.` : "Every port sent 1% of its rate or more.";
}

function describeTest() {
  const plans = data.sources.filter(([label]) => label === "Expected").map(([, file]) => file);
  const time = (text) => text.replace("T", " ").replace("Z", " UTC");
  const seconds = report.interval_seconds;
  const length = seconds >= 3600 ? `${(seconds / 3600).toFixed(1)} hours` : `${seconds} s`;
  return [
    ["Plan", plans.join("; ") || "none, so the cabling was held only against its own pattern"],
    ["From", time(record.from)],
    ["To", `${time(record.to)}, ${seconds ? `after ${length}` : "in a single look"}`],
  ];
}

function drawRecord() {
  const part = (title, ...content) => [html("h3", {}, title), content];
  const list = (items, columns, lack) => (items.length ? table(items, columns, Infinity) : html("p", {}, lack));
  const noPhy = "Not read. ibhealth --phy reads them.";
  const firmware = { PSID: (it) => it.psid ?? "not known", Firmware: (it) => it.version, Nodes: (it) => figure(it.nodes), "Such as": (it) => labelOf(locate(it.example)) };
  const modules = { Vendor: (it) => it.vendor ?? "not known", Part: (it) => it.part ?? "not known", Modules: (it) => figure(it.modules), Ports: (it) => figure(it.ports) };
  const checks = {
    Check: (it) => it.check,
    "Looks whether": (it) => it.looks_for,
    Outcome: (it) => [OUTCOMES[it.outcome], quiet(it.reason)],
  };
  const thresholds = record.thresholds.map(([counter, limit]) => `${counter} ${figure(limit)}`).join(", ");
  const limits = `${thresholds && `The thresholds are ${thresholds}. `}An error counter without a threshold may total 10 physical errors or link downs. Symbol errors that grow are held to the limit above, and the growth of other errors and discards is a fault.`;
  const signature = (party) => html("p", {}, `For the ${party}: name, date, signature`);
  return [
    html("dl", {}, describeTest().map(([label, text]) => [html("dt", {}, label), html("dd", {}, text)])),
    part("Measurements", html("p", {}, describeTraffic()), drawSpreads()),
    part("Firmware", list(record.firmware, firmware, noPhy)),
    part("Modules", list(record.modules, modules, noPhy)),
    part("Checks", html("p", {}, limits), table(report.checks, checks, Infinity)),
    html("div", { class: "signatures" }, signature("vendor"), signature("customer")),
  ];
}

//! All that is known of some ports and their peers.

use std::io::{self, Write};

use ibnetdisc::Port;
use ibnetdisc::phy::{Ber, BerLimit, BitErrors, Gauge, Module, NodePhy, PortPhy, dbm};

use super::switches::supply;
use super::table::write_columns;
use super::target::with_peers;
use super::view::{View, shown};

/// The lines about one port: a label and a text each.
#[derive(Default)]
struct Lines(Vec<[String; 2]>);

pub(super) fn write(out: &mut impl Write, view: &View<'_>, ports: &[Port<'_>]) -> io::Result<()> {
    let place =
        |port: Port<'_>| format!("{} port {}", view.name(port.node().guid()), port.number());
    for (index, port) in with_peers(ports).enumerate() {
        let gap = if index == 0 { "" } else { "\n" };
        let peer = port.peer().map(|peer| format!(", to {}", place(peer))).unwrap_or_default();
        writeln!(out, "{gap}{} ({}){peer}", place(port), port.node().guid())?;
        let mut lines = Lines::default();
        if let Some(node) = view.phy.of_node(port.node()) {
            lines.node(node);
        }
        match view.phy.of_port(port) {
            Some(read) => lines.port(read, view.recent(port)),
            None => lines.add("Registers", Some("none were read")),
        }
        let trend = view.trend(port).map(|it| {
            format!(
                "{} BER {} over {}, and {} before",
                it.stage,
                it.recent_ber,
                span(it.seconds),
                it.past_ber
            )
        });
        lines.add("Trend", trend);
        let of_box = view.box_findings(port.node().guid()).filter(|_| port.node().owns_guid());
        for finding in view.finding(port).into_iter().chain(of_box) {
            let (severity, name) = (finding.severity(), finding.name());
            lines.add("Finding", Some(format!("{severity} {name}: {}", finding.evidence()[0])));
            lines.add("To do", Some(finding.advice()));
        }
        write_columns(out, &lines.0)?;
    }
    Ok(())
}

impl Lines {
    fn add(&mut self, label: &str, text: Option<impl ToString>) {
        self.0.extend(text.map(|text| [format!("  {label}"), text.to_string()]));
    }

    /// Joins the parts that are known, if any is.
    fn add_list(&mut self, label: &str, parts: impl IntoIterator<Item = Option<String>>) {
        let parts = Vec::from_iter(parts.into_iter().flatten());
        self.add(label, (!parts.is_empty()).then(|| parts.join(", ")));
    }

    fn node(&mut self, node: &NodePhy) {
        let parts = [
            node.firmware.as_ref().map(|version| format!("firmware {version}")),
            node.psid.as_ref().map(|psid| format!("PSID {psid}")),
            node.uptime_seconds.map(|seconds| format!("up {}", span(seconds as f64))),
            node.celsius.map(|celsius| format!("{celsius:.0} °C")),
        ];
        self.add_list("Device", parts);
        let serial = node.serial.as_ref().map(|serial| format!("serial {serial}"));
        self.add_list("  box", [node.product.clone(), node.part.clone(), serial]);
        let mark = |is_sound| if is_sound == Some(false) { "!" } else { "" };
        let fans =
            node.fans.iter().map(|fan| Some(format!("{}{}", shown(fan.rpm), mark(fan.is_sound()))));
        self.add_list("  fans, rpm", fans);
        self.add_list("  supplies", node.supplies.iter().map(|it| Some(supply(it))));
    }

    fn port(&mut self, port: &PortPhy, recent: Option<&BitErrors>) {
        let link = [
            Some(if port.is_up { "up" } else { "down" }.to_owned()),
            port.width.zip(port.speed).map(|(width, speed)| format!("{width} {speed}")),
            port.fec.map(|fec| format!("FEC {fec}")),
        ];
        self.add_list("Link", link);
        let advice = port.advice.as_ref();
        self.add(
            "Advice",
            advice.map(|it| format!("{} (code {})", shown(it.text.as_ref()), it.code)),
        );
        port.errors.iter().chain(recent).for_each(|errors| self.errors(errors));
        let limits = &port.limits;
        let limit = |(name, limit): (&str, Option<BerLimit>)| {
            limit.map(|it| format!("{name} {} / {}", shown(it.warning), shown(it.alarm)))
        };
        let limits =
            [("raw", limits.raw), ("effective", limits.effective), ("symbol", limits.symbol)];
        self.add_list("Warning / alarm", limits.map(limit));
        let filled = port.histogram.iter().filter(|bin| bin.codewords > 0);
        self.add_list(
            "Codewords by errors",
            filled.map(|bin| match bin.fewest == bin.most {
                true => Some(format!("{}: {}", bin.most, bin.codewords)),
                false => Some(format!("{}-{}: {}", bin.fewest, bin.most, bin.codewords)),
            }),
        );
        if let Some(plr) = &port.retransmissions {
            let sent =
                format!("{} of {} codewords, in {} events", plr.resent, plr.sent, plr.events);
            self.add("Sent again", Some(sent));
            let received = format!("{} of {} codewords", plr.uncorrectable, plr.received);
            self.add("Beyond repair", Some(received));
        }
        self.add("Times down", port.link_downs);
        self.add("Last down", port.last_down.as_ref());
        port.module.iter().for_each(|module| self.module(module));
    }

    fn errors(&mut self, errors: &BitErrors) {
        let rate = |(name, rate, count): (&str, Option<Ber>, Option<u64>)| {
            let count = count.map(|count| format!(" ({count} errors)")).unwrap_or_default();
            rate.map(|rate| format!("{name} {rate}{count}"))
        };
        let rates = [
            ("raw", errors.raw_ber, None),
            ("effective", errors.effective_ber, errors.effective_errors),
            ("symbol", errors.symbol_ber, errors.symbol_errors),
        ];
        self.add_list(&format!("BER over {}", span(errors.seconds)), rates.map(rate));
        self.add_list("  raw, by lane", errors.lanes.iter().map(|lane| Some(shown(lane.raw_ber))));
    }

    fn module(&mut self, module: &Module) {
        let name = [
            module.vendor.clone(),
            module.part.clone(),
            module.revision.as_ref().map(|revision| format!("revision {revision}")),
            module.serial.as_ref().map(|serial| format!("serial {serial}")),
            module.firmware.as_ref().map(|version| format!("firmware {version}")),
        ];
        self.add_list("Module", name);
        let kind = [
            Some(format!("{} {}", module.form, module.kind)),
            module.technology.clone(),
            module.length_metres.map(|metres| format!("{metres} m")),
        ];
        self.add_list("  type", kind);
        self.gauges("  °C", [module.celsius()], |celsius| format!("{celsius:.0}"));
        self.gauges("  volts", [module.volts()], |volts| format!("{volts:.2}"));
        let (lanes, light) = (|| module.lanes(), |power| format!("{:.1}", dbm(power)));
        self.gauges("  Rx dBm", lanes().map(|lane| lane.rx_milliwatts), light);
        self.gauges("  Tx dBm", lanes().map(|lane| lane.tx_milliwatts), light);
        self.gauges("  bias mA", lanes().map(|lane| lane.bias_milliamps), |it| format!("{it:.1}"));
    }

    /// Values that share their limits. One that is outside them gets a mark.
    fn gauges(
        &mut self,
        label: &str,
        gauges: impl IntoIterator<Item = Option<Gauge>>,
        show: fn(f64) -> String,
    ) {
        let gauges = Vec::from_iter(gauges);
        let Some(first) = gauges.iter().flatten().next() else { return };
        let marked =
            |it: Gauge| show(it.value) + if it.broken_limit().is_some() { "!" } else { "" };
        let mut text =
            Vec::from_iter(gauges.iter().map(|gauge| shown(gauge.map(marked)))).join(", ");
        let limits = first.low.zip(first.high);
        text.extend(limits.map(|(low, high)| format!(" (limits {} to {})", show(low), show(high))));
        self.add(label, Some(text));
    }
}

pub(super) fn span(seconds: f64) -> String {
    match seconds {
        ..120.0 => format!("{seconds:.1} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        ..172_800.0 => format!("{:.1} h", seconds / 3600.0),
        _ => format!("{:.0} days", seconds / 86_400.0),
    }
}

use std::fmt::{self, Display};
use std::io::{self, Write};

use ibnetdisc::Port;
use ibnetdisc::types::{Count, Counter, Counters, Guid, Unit};

use super::{Entry, Report, Summary};
use crate::show::link::{NO_PEER, Peer, Status, fact};

impl Report<'_> {
    /// Prints the report as rdma-core does.
    pub fn write_text(&self, out: &mut impl Write) -> io::Result<Summary> {
        let summary = self.visit(|entry| match self.show.only_traffic {
            true => self.write_traffic(out, &entry),
            false => self.write_errors(out, &entry),
        })?;
        let Summary { nodes_checked, bad_nodes, ports_checked, bad_ports, failed_queries, .. } =
            summary;
        writeln!(out, "\n## Summary: {nodes_checked} nodes checked, {bad_nodes} bad nodes found")?;
        write!(out, "##          {ports_checked} ports checked, ")?;
        write!(out, "{bad_ports} ports have errors beyond threshold\n## Thresholds: ")?;
        self.thresholds
            .iter()
            .try_for_each(|(counter, limit)| write!(out, "[{counter} = {limit}]"))?;
        if failed_queries > 0 {
            write!(out, "\n##          {failed_queries} PMA query failures")?;
        }
        write!(out, "\n## Suppressed:")?;
        self.suppressed.iter().try_for_each(|counter| write!(out, " {counter}"))?;
        writeln!(out)?;
        Ok(summary)
    }

    fn write_errors(&self, out: &mut impl Write, entry: &Entry<'_>) -> io::Result<()> {
        let (node, name) = (entry.node, self.names.name(entry.node));
        let guid_of = |port: Option<Port<'_>>| port.and_then(Port::guid).unwrap_or(node.guid());
        match node.port(0) {
            None => writeln!(out, "Errors for \"{name}\"")?,
            port0 => writeln!(out, "Errors for {:#x} \"{name}\"", guid_of(port0))?,
        }
        if let Some(total) = &entry.total {
            self.write_counters(out, guid_of(node.port(0)), "ALL", total)?;
        }
        for (port, counters) in &entry.ports {
            self.write_counters(out, guid_of(Some(*port)), port.number(), counters)?;
            self.write_link(out, *port)?;
            for counter in self.thresholds.exceeded(counters).filter(|_| self.show.advice) {
                writeln!(
                    out,
                    "       Advice on {counter}: {}",
                    counter.advice().unwrap_or_default()
                )?;
            }
        }
        Ok(())
    }

    fn write_counters(
        &self,
        out: &mut impl Write,
        guid: Guid,
        port: impl Display,
        counters: &Counters,
    ) -> io::Result<()> {
        write!(out, "   GUID {guid:#x} port {port}:")?;
        let counted = || counters.iter().filter(|(_, count)| count.value() != 0);
        for (counter, count) in counted() {
            if self.thresholds.is_exceeded(counter, count.value()) {
                write!(out, "{}", Item(counter, count))?;
                let mut details =
                    counted().filter(|(detail, _)| detail.detail_of() == Some(counter));
                details.try_for_each(|(detail, count)| write!(out, "{}", Item(detail, count)))?;
            } else if counter.is_traffic() {
                write!(out, "{}", Item(counter, count))?;
            }
        }
        writeln!(out)
    }

    fn write_traffic(&self, out: &mut impl Write, entry: &Entry<'_>) -> io::Result<()> {
        let guid = entry.node.guid();
        writeln!(out, "Data Counters for {guid:#x} \"{}\"", self.names.name(entry.node))?;
        for (port, counters) in &entry.ports {
            write!(out, "   GUID {guid:#x} port {}:", port.number())?;
            counters
                .iter()
                .try_for_each(|(counter, count)| write!(out, "{}", Item(counter, count)))?;
            writeln!(out)?;
            self.write_link(out, *port)?;
        }
        Ok(())
    }

    fn write_link(&self, out: &mut impl Write, port: Port<'_>) -> io::Result<()> {
        if !self.show.links {
            return Ok(());
        }
        let (lid, number) = (fact(port.reported_lid()), port.number());
        write!(out, "       Link info: {lid:6}{number:4}[  ] =={}==>  ", Status(port))?;
        let Some(peer) = port.peer() else { return writeln!(out, "{NO_PEER}") };
        writeln!(
            out,
            "{} {}",
            fact(peer.guid()),
            Peer { port: peer, name: self.names.name(peer.node()) }
        )
    }
}

/// ` [PortXmitData == 512 (2.000KB)]`. A narrow error counter has no scaled form.
struct Item(Counter, Count);

impl Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(counter, count) = *self;
        write!(f, " [{counter} == {count}")?;
        if counter.is_traffic() || count.bits() == 64 {
            let is_data = counter.unit() == Unit::Words;
            // Single precision, so that the digits are rdma-core's.
            let amount = count.value() as f32 * if is_data { 4.0 } else { 1.0 };
            let scaled = |power: u32| amount / 1024f32.powi(power as i32);
            let power = count.value().checked_ilog(1024).unwrap_or(0);
            let power = power + u32::from(scaled(power) > 1024.0);
            let prefix = ["", "K", "M", "G", "T", "P", "E", "Z"][power as usize];
            write!(f, " ({:.3}{prefix}{})", scaled(power), if is_data { "B" } else { "" })?;
        }
        f.write_str("]")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_is_scaled_as_bytes_and_other_counts_as_they_are() {
        let item = |counter, value, bits| Item(counter, Count::new(value, bits)).to_string();
        assert_eq!(item(Counter::XMIT_DATA, 256, 64), " [PortXmitData == 256 (1024.000B)]");
        assert_eq!(item(Counter::XMIT_DATA, 512, 32), " [PortXmitData == 512 (2.000KB)]");
        assert_eq!(item(Counter::RCV_PACKETS, 1536, 64), " [PortRcvPkts == 1536 (1.500K)]");
        assert_eq!(item(Counter::LINK_DOWNED, 3, 8), " [LinkDownedCounter == 3]");
        assert_eq!(item(Counter::LINK_DOWNED, 3, 64), " [LinkDownedCounter == 3 (3.000)]");
        assert!(item(Counter::RCV_DATA, u64::MAX, 64).ends_with("(64.000EB)]"));
    }
}

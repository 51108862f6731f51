//! Reads or clears the counters of a port.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ibmad::agent::{PerformanceAgent, SubnetAgent};
use ibmad::op::Batch;
use ibmad::wire::pma::*;
use ibmad::{Client, Error};
use ibtools::app::{self, Stdout};
use ibtools::cli::perfquery::Args;
use ibtools::render::perfquery::Report;

fn main() -> ExitCode {
    app::main(run)
}

struct Query<'a> {
    args: &'a Args,
    client: Client,
    agent: PerformanceAgent,
    /// Never empty.
    ports: Vec<u8>,
    report: Report,
    out: &'a mut Stdout,
}

fn run(args: Args, out: &mut Stdout) -> Result<()> {
    let named = args.named_ports()?;
    let mut client = args.common.connect()?;
    let (address, ports) = if let Some(text) = &args.address {
        let unnamed = vec![if args.all_ports { ALL_PORTS } else { 0 }];
        (args.addressing.resolve(&mut client, text)?, named.unwrap_or(unnamed))
    } else {
        let local = client.local_port();
        let lid = local.lid.context("the local port has no LID; is a subnet manager running?")?;
        (lid.into(), vec![local.number.unwrap_or(0)])
    };
    let agent = client.run(PerformanceAgent::get(address))?;
    let mut query = Query { args: &args, client, agent, ports, report: Report::new(&agent), out };
    let can_select = query.ports[0] != ALL_PORTS || args.all_ports || query.agent_sums();
    ensure!(can_select, "{address} cannot sum its ports; -a does it here");

    let (port, mask, flags) = (query.ports[0], args.mask(), &args.attribute);
    macro_rules! optional {
        ($($is_chosen:expr => $attribute:ident, $name:literal;)*) => {$(if $is_chosen {
            query.show_one($attribute::get(address, port), |report, counters| {
                report.add_optional($name, port, counters)
            })?;
            if args.resets() {
                let mut selection = $attribute::default();
                selection.set_port_select(port);
                selection.set_counter_select(mask as _);
                query.client.run(selection.set(address)).context("cannot clear")?;
            }
            return Ok(());
        })*};
    }
    optional! {
        flags.xmtsl => PortXmitDataSl, "PortXmitDataSL";
        flags.rcvsl => PortRcvDataSl, "PortRcvDataSL";
        flags.xmtdisc => PortXmitDiscardDetails, "PortXmitDiscardDetails";
        flags.rcverr => PortRcvErrorDetails, "PortRcvErrorDetails";
        flags.extended_speeds && !args.reset_only && query.client.run(agent.counts_rs_fec(port))?
            => PortExtendedSpeedsCountersRsFec, "PortExtendedSpeedsCounters with RS-FEC Active";
        flags.extended_speeds => PortExtendedSpeedsCounters, "PortExtendedSpeedsCounters";
        flags.oprcvcounters => PortOpRcvCounters, "PortOpRcvCounters";
        flags.flowctlcounters => PortFlowCtlCounters, "PortFlowCtlCounters";
        flags.vloppackets => PortVlOpPackets, "PortVLOpPackets";
        flags.vlopdata => PortVlOpData, "PortVLOpData";
        flags.vlxmitflowctlerrors => PortVlXmitFlowCtlUpdateErrors, "PortVLXmitFlowCtlUpdateErrors";
        flags.vlxmitcounters => PortVlXmitWaitCounters, "PortVLXmitWaitCounters";
        flags.swportvlcong => SwPortVlCongestion, "SwPortVLCongestion";
        flags.rcvcc => PortRcvConCtrl, "PortRcvConCtrl";
        flags.slrcvfecn => PortSlRcvFecn, "PortSLRcvFECN";
        flags.slrcvbecn => PortSlRcvBecn, "PortSLRcvBECN";
        flags.xmitcc => PortXmitConCtrl, "PortXmitConCtrl";
        flags.vlxmittimecc => PortVlXmitTimeCong, "PortVLXmitTimeCong";
    }
    if flags.smplctl {
        if args.resets() {
            app::warn("the sampling settings are no counters, so nothing is cleared");
        }
        let control = query.client.run(PortSamplesControl::get(address, port))?;
        query.report.add_samples_control(port, &control);
        query.print()
    } else if flags.extended {
        let mut selection = PortCountersExtended::default();
        selection.set_counter_select(mask as u16);
        selection.set_counter_select2((mask >> 16) as u32);
        query.each_port(&selection, Report::add_extended)
    } else {
        let mut selection = PortCounters::default();
        selection.set_counter_select(mask as u16);
        selection.set_counter_select2((mask >> 16) as u8);
        query.each_port(&selection, Report::add_counters)
    }
}

impl Query<'_> {
    fn agent_sums(&self) -> bool {
        self.agent.capabilities().contains(Capabilities::ALL_PORT_SELECT)
    }

    /// Flushes, so that nothing is cleared whose value has not reached the reader.
    fn print(&mut self) -> Result<()> {
        app::write_report(self.out, self.args.common.json, &self.report)?;
        Ok(self.out.flush()?)
    }

    fn show_one<A: ibmad::wire::Attribute>(
        &mut self,
        get: ibmad::op::Get<A>,
        add: impl FnOnce(&mut Report, &A),
    ) -> Result<()> {
        if self.ports.len() > 1 {
            app::warn(format_args!("these counters take one port; using {}", self.ports[0]));
        }
        if !self.args.reset_only {
            add(&mut self.report, &self.client.run(get)?);
        }
        self.print()
    }

    /// Shows the ports or their sum, then clears what `selection` selects on those that were shown.
    fn each_port<A: CounterAttribute>(
        mut self,
        selection: &A,
        add: fn(&mut Report, u8, &A),
    ) -> Result<()> {
        let (args, agent, mut ports) = (self.args, self.agent, self.ports.clone());
        if A::offered(agent.capabilities()).next().is_none() {
            ensure!(!args.resets(), "{} has no 64-bit counters to clear", agent.address());
            app::warn("the agent does not claim to have 64-bit counters");
        }
        let wants_all = ports[0] == ALL_PORTS;
        let walks_node = match args.loop_ports {
            true => wants_all || args.all_ports,
            false => wants_all && !self.agent_sums(),
        };
        if walks_node {
            let node = self.client.run(SubnetAgent::get(*agent.address()))?;
            ports = self.client.run(node.counting_ports())?.collect();
        }
        let mut failures = 0;
        let mut fail = |verb, port, error: Error| {
            app::warn(format_args!("cannot {verb} port {port}: {error}"));
            failures += 1;
        };

        if args.reset_only {
        } else if args.all_ports && !args.loop_ports && (walks_node || ports.len() > 1) {
            add(&mut self.report, ALL_PORTS, &self.client.run(agent.sum(&ports))?);
        } else {
            let readings = self.client.run(Batch::new(ports.iter().map(|&n| agent.read(n))))?;
            for (port, reading) in std::mem::take(&mut ports).into_iter().zip(readings) {
                match reading {
                    Ok(counters) => {
                        add(&mut self.report, port, &counters);
                        ports.push(port);
                    }
                    Err(error) => fail("read", port, error),
                }
            }
        }
        self.print()?;

        if args.resets() {
            let counters = Vec::from_iter(selection.selected());
            let clears = Batch::new(ports.iter().map(|&port| agent.clear::<A>(port, &counters)));
            for (&port, outcome) in ports.iter().zip(self.client.run(clears)?) {
                outcome.unwrap_or_else(|error| fail("clear", port, error));
            }
        }
        ensure!(failures == 0, "{failures} of the ports failed");
        Ok(())
    }
}

//! Which ports perfquery's flags stand for, and the order in which it reads, prints and clears.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use ibmad::agent::{PerformanceAgent, SubnetAgent};
use ibmad::op::{Batch, Get};
use ibmad::wire::Attribute;
use ibmad::wire::pma::{ALL_PORTS, Capabilities, CounterAttribute};
use ibmad::{Client, Error};

use super::args::Args;
use super::screen::Report;
use crate::app::{Stdout, warn, write_report};

/// One run of perfquery.
#[derive(Debug)]
pub struct PortQuery<'a> {
    /// The open port.
    pub client: Client,
    /// The agent that is asked.
    pub agent: PerformanceAgent,
    /// What has been read.
    pub report: Report,
    args: &'a Args,
    /// Never empty.
    ports: Vec<u8>,
    out: &'a mut Stdout,
}

impl<'a> PortQuery<'a> {
    /// Finds the agent that the command line names.
    pub fn open(args: &'a Args, out: &'a mut Stdout) -> Result<Self> {
        let named = args.named_ports()?;
        let mut client = args.common.connect()?;
        let (address, ports) = if let Some(text) = &args.address {
            let unnamed = vec![if args.all_ports { ALL_PORTS } else { 0 }];
            (args.addressing.resolve(&mut client, text)?, named.unwrap_or(unnamed))
        } else {
            let local = client.local_port();
            let lid =
                local.lid.context("the local port has no LID; is a subnet manager running?")?;
            (lid.into(), vec![local.number.unwrap_or(0)])
        };
        let agent = client.run(PerformanceAgent::get(address))?;
        let query = Self { args, client, agent, ports, report: Report::new(&agent), out };
        let can_select = query.ports[0] != ALL_PORTS || args.all_ports || query.agent_sums();
        ensure!(can_select, "{address} cannot sum its ports; -a does it here");

        Ok(query)
    }

    /// The first of the ports.
    pub fn first_port(&self) -> u8 {
        self.ports[0]
    }

    fn agent_sums(&self) -> bool {
        self.agent.capabilities().contains(Capabilities::ALL_PORT_SELECT)
    }

    /// Prints the report and flushes, so that nothing is cleared whose value has not reached the reader.
    pub fn print(&mut self) -> Result<()> {
        write_report(self.out, self.args.common.json, &self.report)?;
        self.out.flush()?;
        if let Some(warning) = self.report.warning().filter(|_| !self.args.common.json) {
            warn(warning);
        }
        Ok(())
    }

    /// Shows counters that are read for one port only.
    pub fn show_one<A: Attribute>(
        &mut self,
        get: Get<A>,
        add: impl FnOnce(&mut Report, &A),
    ) -> Result<()> {
        ensure!(self.ports.len() == 1, "these counters take one port");
        if !self.args.reset_only {
            add(&mut self.report, &self.client.run(get)?);
        }
        self.print()
    }

    /// Shows the ports or their sum, then clears what `selection` selects on those that were shown.
    pub fn each_port<A: CounterAttribute>(
        mut self,
        selection: &A,
        add: fn(&mut Report, u8, &A),
    ) -> Result<()> {
        let (args, agent, mut ports) = (self.args, self.agent, self.ports.clone());
        if A::offered(agent.capabilities()).next().is_none() {
            ensure!(!args.resets(), "{} has no 64-bit counters to clear", agent.address());
            warn("the agent does not claim to have 64-bit counters");
        }
        let wants_all = ports[0] == ALL_PORTS;
        let walks_node = match args.loop_ports {
            true => wants_all || args.all_ports,
            false => wants_all && !self.agent_sums(),
        };
        if walks_node {
            let way = args.common.reach(&mut self.client, *agent.address())?;
            let node = self.client.run(SubnetAgent::get(way))?;
            ports = self.client.run(node.counting_ports())?.collect();
        }
        let mut failures = 0;
        let mut fail = |verb, port, error: Error| {
            warn(format_args!("cannot {verb} port {port}: {error}"));
            failures += 1;
        };

        let sums = args.all_ports && !args.loop_ports && (walks_node || ports.len() > 1);
        if !args.reset_only && sums {
            add(&mut self.report, ALL_PORTS, &self.client.run(agent.sum(&ports))?);
        } else if !args.reset_only {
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

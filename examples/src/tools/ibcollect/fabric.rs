//! What the fabric says, seen from each usable port.

use std::collections::HashSet;
use std::io::{self, Write};

use anyhow::Context;
use ibmad::agent::PerformanceAgent;
use ibmad::types::{Counter, Guid, NodeType, PortState};
use ibmad::wire::Address;
use ibmad::wire::smp::SmInfo;
use ibmad::{Client, Operation};
use ibnetdisc::format::{NameMap, Thresholds, snapshot};
use ibnetdisc::look::Look;
use ibnetdisc::routes::Reach;
use ibnetdisc::survey::{Observation, Survey};
use ibnetdisc::{Discovery, Readings};
use ibsysfs::{Port, Sysfs};

use super::Bundle;
use crate::app;
use crate::flags::{Common, ThresholdFile};
use crate::show::nodes;
use crate::tools::ibhealth::screen::Summary;
use crate::tools::iblinkinfo::screen::Screen;
use crate::tools::ibqueryerrors::screen as errors;
use crate::tools::perfquery::screen as perfquery;
use crate::tools::sminfo::screen as sminfo;

/// The reports that are the same from every port of a subnet, and that each port's folder shows.
const SHARED: [&str; 2] = ["ibhosts", "iblinkinfo"];

/// Adds the reports of each active InfiniBand port of `sysfs`, with one discovery for each subnet.
/// Without `sysfs`, the one port is the simulator's. With `phy`, NVIDIA's registers are read too.
pub fn fabrics(
    bundle: &mut Bundle,
    sysfs: Option<&Sysfs>,
    common: &Common,
    names: &NameMap,
    phy: bool,
) -> io::Result<()> {
    let mut collector = Collector { bundle, names, phy, subnets: Vec::new() };
    let Some(sysfs) = sysfs else { return collector.port("ports/sim", common) };
    let devices = match sysfs.devices() {
        Ok(devices) => devices,
        Err(error) => {
            collector.bundle.skipped("ports", error);
            return Ok(());
        }
    };
    for device in devices {
        let ports = device
            .ports()
            .inspect_err(|error| collector.bundle.failed(format_args!("ports/{device}"), error));
        for port in ports.unwrap_or_default() {
            let folder = format!("ports/{device}/{}", port.number());
            match reason_to_pass_over(&port, common) {
                Ok(Some(reason)) => collector.bundle.skipped(folder, reason),
                Err(error) => collector.bundle.failed(folder, error),
                Ok(None) => {
                    let mut common = common.clone();
                    common.local_device = Some(device.to_string());
                    common.local_port = Some(port.number());
                    collector.port(&folder, &common)?;
                }
            }
        }
    }
    Ok(())
}

fn reason_to_pass_over(port: &Port, common: &Common) -> Result<Option<String>, ibsysfs::Error> {
    let device = port.device();
    let is_chosen = common.local_device.as_ref().is_none_or(|name| name == device.name())
        && common.local_port.is_none_or(|number| number == 0 || number == port.number());
    // Omni-Path reports the link layer InfiniBand. Only a copied tree may lack the driver's name.
    let driver = device.driver().unwrap_or_else(|_| device.to_string());
    Ok(Some(match () {
        () if !is_chosen => "-C or -P chose another port".to_owned(),
        () if driver.starts_with("hfi") => "it is an Omni-Path port".to_owned(),
        () if device.node_type() == Ok(NodeType::RNIC) => "it is an iWARP port".to_owned(),
        () if !port.is_infiniband()? => format!("its link layer is {}", port.link_layer()?),
        () => match port.state()? {
            PortState::ACTIVE => return Ok(None),
            state => format!("its state is {state}"),
        },
    }))
}

struct Subnet {
    folder: String,
    ports: HashSet<Guid>,
    shared: Vec<&'static str>,
}

struct Collector<'a> {
    bundle: &'a mut Bundle,
    names: &'a NameMap,
    phy: bool,
    subnets: Vec<Subnet>,
}

impl Collector<'_> {
    fn port(&mut self, folder: &str, common: &Common) -> io::Result<()> {
        let mut client = match common.connect() {
            Ok(client) => client,
            Err(error) => {
                self.bundle.failed(folder, format_args!("{error:#}"));
                return Ok(());
            }
        };
        self.bundle.report(&format!("{folder}/sminfo"), |out| subnet_manager(out, &mut client))?;
        self.bundle.report(&format!("{folder}/perfquery"), |out| own_counters(out, &mut client))?;

        let guid = client.local_port().gid.map(|gid| gid.guid());
        let holds_port = |subnet: &Subnet| guid.is_some_and(|guid| subnet.ports.contains(&guid));
        let index = self.subnets.iter().position(holds_port).unwrap_or(self.subnets.len());
        if index == self.subnets.len() {
            let thresholds = ThresholdFile::default().load();
            let thresholds =
                thresholds.inspect_err(|error| self.bundle.failed("thresholds", error));
            let thresholds = thresholds.unwrap_or_default();
            match self.survey(&mut client, common, &thresholds) {
                Ok((found, errors)) => self.subnet(found, errors.readings(), &thresholds)?,
                Err(error) => {
                    SHARED.iter().for_each(|name| {
                        self.bundle.failed(format_args!("{folder}/{name}"), &error)
                    });
                    return Ok(());
                }
            }
        }
        let subnet = &self.subnets[index];
        (subnet.shared.iter()).try_for_each(|name| {
            self.bundle.link(&format!("{folder}/{name}"), &format!("{}/{name}", subnet.folder))
        })
    }

    /// All of the subnet, and then what `ibqueryerrors` reads without flags. That shows the sums
    /// which switches keep of their ports, and a look does not have those.
    fn survey(
        &self,
        client: &mut Client,
        common: &Common,
        thresholds: &Thresholds,
    ) -> anyhow::Result<(Observation, Observation)> {
        let survey = Survey::new().discovery(common.discovery(Discovery::new())?);
        let found = client.run(app::with_progress(
            "surveying",
            survey.routes(true).partitions(true).phy(self.phy),
        ))?;
        let is_reported = |&it: &Counter| {
            !it.is_traffic() && it.detail_of().is_none() && it != Counter::QP1_DROPPED
        };
        let errors = Survey::again(&found).counters(Counter::all().filter(is_reported));
        let errors = client.run(errors.only_errors(thresholds.clone()).managers(false))?;
        Ok((found, errors))
    }

    fn subnet(
        &mut self,
        found: Observation,
        readings: &Readings,
        thresholds: &Thresholds,
    ) -> io::Result<()> {
        let look = Look::new(found).with_thresholds(thresholds.clone()).with_names(self.names);
        let found = look.observation();
        let fabric = found.fabric();
        let (folder, names) = (format!("subnets/{}", self.subnets.len() + 1), self.names);
        let mut shared = Vec::new();
        let mut report = |name, write: &mut dyn FnMut(&mut Vec<u8>) -> anyhow::Result<()>| {
            if self.bundle.report(&format!("{folder}/{name}"), write)? && SHARED.contains(&name) {
                shared.push(name);
            }
            io::Result::Ok(())
        };
        report("look.json.gz", &mut |out| Ok(look.write(out)?))?;
        for (name, verdict) in ["ibhealth", "ibhealth.json"].into_iter().zip(verdict(&look)?) {
            report(name, &mut |out| Ok(out.write_all(&verdict)?))?;
        }
        report("fabric.json", &mut |out| Ok(snapshot::write(fabric, out)?))?;
        for (name, kind) in [("ibswitches", NodeType::SWITCH), ("ibhosts", NodeType::CA)] {
            report(name, &mut |out| {
                Ok(nodes::of_types(fabric, &[kind])
                    .try_for_each(|node| nodes::write_line(out, node, names))?)
            })?;
        }
        let screen = Screen {
            names,
            line_mode: false,
            additional: false,
            down_only: false,
            down_before: None,
        };
        report("iblinkinfo", &mut |out| {
            Ok(fabric.nodes().rev().try_for_each(|node| screen.write_node(out, node, ""))?)
        })?;
        let errors = errors::Report {
            nodes: &Vec::from_iter(fabric.nodes()),
            readings,
            thresholds,
            suppressed: &[],
            names,
            show: errors::Show::default(),
        };
        report("ibqueryerrors", &mut |out| Ok(errors.write_text(out).map(drop)?))?;

        let unread = readings.failures_in(fabric).map(|(port, error)| format!("{port}: {error}"));
        let no_levels = found.service_levels().failure().map(|error| format!("{error}; used SL 0"));
        for failure in no_levels.into_iter().chain(unread) {
            self.bundle.failed(format_args!("part of {folder}/ibqueryerrors"), failure);
        }
        for problem in app::problems(fabric) {
            self.bundle.failed(format_args!("part of {folder}"), problem);
        }
        let ports = fabric.ports().filter_map(|port| port.guid()).collect();
        self.subnets.push(Subnet { folder, ports, shared });
        Ok(())
    }
}

fn subnet_manager(out: &mut Vec<u8>, client: &mut Client) -> anyhow::Result<()> {
    let address = client.local_port().subnet_manager.unwrap_or(Address::SUBNET_MANAGER);
    let info = client.run(Reach::new(address).and_then(|way| Ok(SmInfo::get(way))))?;
    Ok(app::write_report(out, false, &sminfo::Report::new(&address, &info))?)
}

fn own_counters(out: &mut Vec<u8>, client: &mut Client) -> anyhow::Result<()> {
    let local = client.local_port();
    let agent = client.run(PerformanceAgent::get(local.lid.context("the port has no LID")?))?;
    let (mut report, port) = (perfquery::Report::new(&agent), local.number.unwrap_or(0));
    report.add_counters(port, &client.run(agent.read(port))?);
    Ok(app::write_report(out, false, &report)?)
}

/// What `ibhealth` would say of the look, as text and as JSON.
fn verdict(look: &Look) -> io::Result<[Vec<u8>; 2]> {
    let report = look.checkup().run();
    let summary = Summary::new(&report, Some(look.fabric()), None);
    let (mut text, mut json) = (Vec::new(), Vec::new());
    summary.write_text(&mut text, true)?;
    app::write_json(&mut json, &summary)?;
    Ok([text, json])
}

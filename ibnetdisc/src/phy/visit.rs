//! One device: first the node and its sensors, then its port map, then port after port.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use ibmad::op::register::{Device, Form};
use ibmad::op::{Reply, Request};
use ibmad::types::{Guid, Lid};
use ibmad::wire::register::{Feature, Mtmp, Pcam, Plib, Pllp};
use ibmad::wire::vendor::GeneralInfo;
use ibmad::wire::{Address, Status};
use ibmad::{Error, ErrorKind};

use super::memory::{Greeting, Memory, PortMap, Probe};
use super::packed::Shared;
use super::question::{Answer, Errand, Question, Questions};
use super::sensors::{self, CHIP, Sensors};
use super::{NodePhy, PhyReadings, PortPhy, Topic, decode};
use crate::{Port, PortKey};

/// After so many failures in a row, a question or a silent device is left alone.
const PATIENCE: u8 = 3;

#[derive(Debug)]
pub(super) struct Visit {
    node: Box<NodePhy>,
    port_count: u8,
    /// The highest number that a switch's chip may have for a port. An adapter needs no map.
    last_local: Option<u16>,
    /// Those that are up come first, since only their refusals tell what the device lacks.
    sites: Vec<Site>,
    /// The edges of the histogram's bins, for the port that is being read.
    bins: Vec<[u8; 2]>,
    /// Only a switch has any, and only until they are read.
    sensors: Option<Box<Sensors>>,
    memory: Box<Memory>,
    stage: Stage,
    errand: Option<(Question, Errand)>,
    asked_at: Option<Instant>,
    /// The timeouts since the device last answered.
    silences: u8,
    answered: Questions,
    /// For each question that is failing, how often in a row and the last error.
    strikes: Vec<(Question, u8, Error)>,
    /// Why the port map may have a hole.
    map_failure: Option<Box<Error>>,
    failure: Option<Box<Error>>,
}

#[derive(Debug)]
struct Site {
    phy: Box<PortPhy>,
    lid: Option<Lid>,
    /// From 1, or 0 for an ordinary port.
    plane: u8,
    has_answered: bool,
    failure: Option<Box<Error>>,
}

#[derive(Clone, Copy, Debug)]
enum Stage {
    Greeting,
    Temperature,
    Sensors,
    Features,
    Map,
    /// A site, and a place in [`Question::OF_PORTS`].
    Port(usize, usize),
    Done,
}

impl Visit {
    /// The ports are of one node, and there is at least one.
    pub(super) fn new(ports: &[Port<'_>]) -> Self {
        let node = ports[0].node();
        let site = |&port: &Port<'_>| Site {
            phy: Box::new(PortPhy::new(port)),
            lid: port.planes().find_map(Port::lid),
            plane: port.plane().unwrap_or(0),
            has_answered: false,
            failure: None,
        };
        let mut sites = Vec::from_iter(ports.iter().map(site));
        sites.sort_by_key(|site| !site.phy.is_up);
        // As far as NVIDIA's tools search on Quantum, Quantum-2 and Quantum-3.
        let searched = match node.device_id() {
            Some(0xd2f0) => 82,
            Some(0xd2f2) => 130,
            _ => 148,
        };
        let last_local = (2 * u16::from(node.port_count())).max(searched);
        Self {
            node: Box::new(NodePhy::new(node.guid())),
            port_count: node.port_count(),
            last_local: node.is_switch().then_some(last_local),
            sites,
            bins: Vec::new(),
            sensors: node.is_switch().then(|| Box::new(Sensors::new(node.chassis().is_director()))),
            memory: Box::default(),
            stage: Stage::Greeting,
            errand: None,
            asked_at: None,
            silences: 0,
            answered: Questions::default(),
            strikes: Vec::new(),
            map_failure: None,
            failure: None,
        }
    }

    pub(super) fn guid(&self) -> Guid {
        self.node.guid
    }

    pub(super) fn recall(&mut self, earlier: &PhyReadings) {
        self.memory = earlier.memories.get(&self.guid()).cloned().unwrap_or_default();
    }

    /// The end port of this number answers at `lid` now.
    pub(super) fn redirect(&mut self, number: u8, lid: Lid) {
        for site in &mut self.sites {
            if number == 0 || number == site.phy.port || site.plane != 0 {
                site.lid = Some(lid);
            }
        }
    }

    /// Fails all that is left, and keeps what was read.
    pub(super) fn abandon(&mut self, error: &Error) {
        let done = self.ports_done();
        for site in &mut self.sites[done..] {
            site.failure.get_or_insert_with(|| Box::new(error.clone()));
        }
        self.stage = Stage::Done;
    }

    pub(super) fn ports_done(&self) -> usize {
        match self.stage {
            Stage::Port(site, _) => site,
            Stage::Done => self.sites.len(),
            _ => 0,
        }
    }

    /// The next request, unless the visit is over. The last one must have been answered.
    pub(super) fn next_request(
        &mut self,
        topics: &[Topic],
        levels: &HashMap<Lid, u8>,
        shared: &mut Shared,
    ) -> Option<Request> {
        while !matches!(self.stage, Stage::Done) {
            let Some((question, mut errand)) = self.errand.take() else {
                self.errand = self.begin(topics, levels);
                if self.errand.is_none() {
                    self.advance();
                }
                continue;
            };
            if let Some(request) = errand.next_request() {
                self.errand = Some((question, errand));
                return Some(request);
            }
            self.conclude(question, errand.finish(), shared);
        }
        None
    }

    pub(super) fn handle_reply(&mut self, reply: Result<Reply<'_>, Error>) {
        self.asked_at = reply.as_ref().ok().and_then(Reply::asked_at);
        if let Some((_, errand)) = &mut self.errand {
            errand.handle_reply(reply);
        }
    }

    pub(super) fn report(mut self, readings: &mut PhyReadings) {
        let guid = self.guid();
        readings.failures.extend(self.failure.map(|error| (PortKey::new(guid, 0), *error)));
        self.sites.sort_by_key(|site| site.phy.port);
        for site in self.sites {
            readings.failures.extend(site.failure.map(|error| (site.phy.key(), *error)));
            if site.has_answered {
                readings.add_port(site.phy);
            }
        }
        if self.answered.contains(Question::Greeting) {
            readings.add_node(self.node);
        }
        if self.map_failure.is_some() {
            self.memory.map = PortMap::default();
        }
        readings.memories.insert(guid, self.memory);
    }

    fn advance(&mut self) {
        self.stage = match self.stage {
            Stage::Greeting => Stage::Temperature,
            Stage::Temperature => Stage::Sensors,
            Stage::Sensors => {
                self.sensors = None;
                Stage::Features
            }
            Stage::Features => Stage::Map,
            Stage::Map => Stage::Port(0, 0),
            Stage::Port(site, step) if step + 1 < Question::OF_PORTS.len() => {
                Stage::Port(site, step + 1)
            }
            Stage::Port(site, _) if site + 1 < self.sites.len() => {
                self.bins.clear();
                Stage::Port(site + 1, 0)
            }
            Stage::Port(..) | Stage::Done => Stage::Done,
        };
    }

    /// The question of this stage, if it is to be asked.
    fn begin(&mut self, topics: &[Topic], levels: &HashMap<Lid, u8>) -> Option<(Question, Errand)> {
        let lid = match self.stage {
            Stage::Port(site, _) => self.sites[site].lid,
            _ => self.sites.iter().find_map(|site| site.lid),
        };
        let Some(lid) = lid else {
            let error =
                Error::new(ErrorKind::NotFound, "registers are read by LID, and it has none");
            match self.stage {
                Stage::Port(..) => self.fail(error),
                _ => self.abandon(&error),
            }
            return None;
        };
        let address = Address::from(lid).with_sl(levels.get(&lid).copied().unwrap_or(0));
        let has_blocks = self.memory.greeting.as_ref().map(|greeting| greeting.has_blocks);
        let form = if has_blocks == Some(true) { Form::Block } else { Form::VendorTlv };
        let device = Device::with_form(address, form);
        let wants_sensors = topics.contains(&Topic::Sensors) && self.sensors.is_some();
        let wants_node = topics.contains(&Topic::Node) || wants_sensors;
        // Only blocks can carry what there is to know of a port.
        let wants_ports = has_blocks == Some(true) && topics.iter().any(|it| it.is_of_ports());
        let has_ports = self.memory.has(Feature::PDDR) || self.memory.has(Feature::STATISTICS);
        let (question, errand) = match self.stage {
            // A switch's uptime tells whether its port map still holds.
            Stage::Greeting if wants_node || has_blocks.is_none() || self.last_local.is_some() => {
                (Question::Greeting, Errand::new(GeneralInfo::get(address), Answer::Greeting))
            }
            Stage::Temperature if wants_node && has_blocks.is_some() => (
                Question::Temperature,
                Errand::new(Mtmp::read(device, CHIP.into()), Answer::Temperature),
            ),
            // A device without blocks could be asked only in Sets.
            Stage::Sensors if wants_sensors && has_blocks == Some(true) => {
                self.sensors.as_mut()?.next(device)?
            }
            Stage::Features if wants_ports && self.memory.features.is_none() => {
                (Question::Features, Errand::new(Pcam::read(device), Answer::Features))
            }
            Stage::Map if wants_ports && has_ports => (Question::Map, self.search(device)?),
            Stage::Port(site, step) if wants_ports && has_ports => {
                let (question, topic) = Question::OF_PORTS[step];
                let is_wanted = topics.contains(&topic) && self.makes_sense(question, site);
                (question, is_wanted.then(|| self.ask_port(question, site, device))??)
            }
            _ => return None,
        };
        (!self.memory.lacks.contains(question)).then_some((question, errand))
    }

    fn search(&mut self, device: Device) -> Option<Errand> {
        let last = if self.memory.has(Feature::WIDE_PORT_NUMBERS) { u16::MAX } else { 254 };
        let (last, map) = (self.last_local?.min(last), &mut self.memory.map);
        self.sites.iter().find(|site| map.local(site.phy.port).is_none())?;
        Some(match map.probe(last)? {
            Probe::Number(local) => Errand::new(Plib::read(device, local), Answer::Number),
            Probe::Cage(local) => Errand::new(Pllp::read(device, local), Answer::Cage),
        })
    }

    fn makes_sense(&self, question: Question, site: usize) -> bool {
        let phy = &self.sites[site].phy;
        let fits = match question {
            Question::State | Question::Downs | Question::LastDown | Question::Module => true,
            Question::Advice => !phy.is_up,
            Question::Lanes => self.memory.lanes_of(phy.port).is_none(),
            Question::Histogram => !self.bins.is_empty(),
            Question::Retransmissions => {
                phy.is_up
                    && phy.fec.is_none_or(|fec| fec.has_retransmission() || fec.name().is_none())
            }
            _ => phy.is_up,
        };
        fits && question.feature().is_none_or(|feature| self.memory.has(feature))
            && !self.memory.lacks.contains(question)
    }

    fn ask_port(&mut self, question: Question, site: usize, device: Device) -> Option<Errand> {
        let Site { ref phy, plane, .. } = self.sites[site];
        let local = match self.last_local {
            Some(_) => self.memory.map.local(phy.port),
            None if plane != 0 => Some(1),
            None => Some(phy.port.into()),
        };
        let given_up = self.strikes.iter().find(|it| it.0 == question && it.1 >= PATIENCE);
        let obstacle = match (local, given_up) {
            (Some(_), Some((_, _, error))) => Some(error.clone()),
            (Some(local), _) => {
                return question.ask(device, local, plane, decode::power_unit(&self.memory));
            }
            // A switch that could split its ports has numbers for those that it did not.
            (None, _) => self.map_failure.as_deref().cloned().or_else(|| {
                let cause = "neither PLIB nor PLLP tells the chip's number for this port";
                phy.is_up.then(|| Error::new(ErrorKind::Unsupported, cause))
            }),
        };
        obstacle.into_iter().for_each(|error| self.fail(error));
        None
    }

    fn conclude(&mut self, question: Question, answer: Result<Answer, Error>, shared: &mut Shared) {
        let is_silent = answer.as_ref().is_err_and(|error| error.kind() == ErrorKind::Timeout);
        self.silences = if is_silent { self.silences + 1 } else { 0 };
        match answer {
            Ok(answer) => {
                self.answered = self.answered.with(question);
                self.strikes.retain(|&(other, ..)| other != question);
                self.learn(question, answer, shared);
            }
            Err(error) if self.silences >= PATIENCE => return self.abandon(&error),
            Err(error) => self.bear(question, error),
        }
        // These two stages ask until they have nothing left.
        if !matches!(self.stage, Stage::Map | Stage::Sensors) {
            self.advance();
        }
    }

    /// Tells a lack from a failure.
    fn bear(&mut self, question: Question, error: Error) {
        let is_unsupported = error.kind() == ErrorKind::Unsupported;
        let is_bad_index = error.status() == Some(Status::INVALID_VALUE);
        let is_refused = error.status().is_some_and(|status| !status.is_busy());
        let was_answered = self.answered.contains(question);
        let lacks = &mut self.memory.lacks;
        match self.stage {
            Stage::Greeting if is_refused => *self.memory = Memory::default(),
            Stage::Map if is_bad_index => self.memory.map.pass(),
            Stage::Map if is_unsupported => self.memory.map.end_way(),
            Stage::Map => {
                self.memory.map.pass();
                self.map_failure = Some(Box::new(error));
            }
            Stage::Temperature | Stage::Features if is_unsupported || is_bad_index => {
                *lacks = lacks.with(question);
            }
            // A fan that cannot be asked for is only that one fan.
            Stage::Sensors if is_bad_index && question != Question::Offers => {}
            Stage::Sensors => {
                if let Some(sensors) = &mut self.sensors {
                    sensors.give_up(question);
                }
                if !is_unsupported && !is_bad_index {
                    self.fail(error);
                } else if question == Question::Offers {
                    *lacks = lacks.with(question);
                }
            }
            Stage::Greeting | Stage::Features => self.abandon(&error),
            Stage::Port(..) if is_unsupported && !was_answered => {
                // A register that has given another page lacks only this one.
                let is_there = self.answered.meets(question.siblings());
                *lacks = lacks.with(if is_there { question.into() } else { question.siblings() });
            }
            Stage::Port(site, _) if is_bad_index && !self.sites[site].phy.is_up => {}
            Stage::Port(..) if is_bad_index && !was_answered && !question.is_promised() => {
                *lacks = lacks.with(question);
            }
            _ => {
                // A refusal costs little, and need not hold for the next port.
                let earlier = self.strikes.iter().position(|&(other, ..)| other == question);
                let strikes = earlier.map_or(0, |index| self.strikes.swap_remove(index).1);
                let strikes = strikes + u8::from(!is_refused || !was_answered);
                self.strikes.push((question, strikes, error.clone()));
                self.fail(error);
            }
        }
    }

    /// Notes a failure of the present port, or else of the node.
    fn fail(&mut self, error: Error) {
        match self.stage {
            Stage::Port(site, _) => self.sites[site].failure.get_or_insert(Box::new(error)),
            _ => self.failure.get_or_insert(Box::new(error)),
        };
    }

    fn learn(&mut self, question: Question, answer: Answer, shared: &mut Shared) {
        let memory = &mut self.memory;
        match (answer, self.stage) {
            (Answer::Greeting(info), _) => {
                decode::node(&mut self.node, &info);
                memory.greet(Greeting {
                    has_blocks: info.has_block_access(),
                    firmware: info.firmware(),
                    uptime: Duration::from_secs(info.uptime().into()),
                    port_count: self.port_count,
                    at: self.asked_at,
                });
            }
            (answer, Stage::Sensors) => {
                if let Some(sensors) = &mut self.sensors {
                    sensors.learn(&mut self.node, answer);
                }
            }
            (Answer::Temperature(sensor), _) => {
                let chip = sensors::temperature(CHIP, &sensor);
                self.node.celsius = chip.as_ref().map(|chip| chip.celsius);
                self.node.temperatures = chip.map_or_else(Vec::new, |chip| vec![chip]);
            }
            (Answer::Features(features), _) => memory.features = Some(shared.features(features)),
            (Answer::Number(port), _) => memory.map.learn_number(port.ib_port()),
            (Answer::Cage(label), _) => memory.map.learn_cage(&label),
            (answer, Stage::Port(site, _)) => {
                let Site { phy, has_answered, .. } = &mut self.sites[site];
                *has_answered = true;
                decode::port(phy, &mut self.bins, memory, question, answer);
                if matches!(question, Question::SymbolLimit | Question::Module) {
                    shared.share(phy);
                }
            }
            _ => {}
        }
    }
}

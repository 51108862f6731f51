//! The part of a visit that reads a switch's label, fans, supplies and temperatures.
//!
//! Each answer tells what to ask next: MCAM names the registers that the switch has, MFCR its fans,
//! and MTCAP its sensors. Nothing is asked that the switch has not named.

use std::collections::VecDeque;

use ibmad::op::register::Device;
use ibmad::wire::register::{Fore, Mcam, Mfcr, Mfsl, Mfsm, Msgi, Msps, Mtcap, Mtmp, Mtwe};

use super::decode::text;
use super::question::{Answer, Errand, Question};
use super::{Fan, NodePhy, Supply, Temperature};

/// The sensor of the chip itself.
pub(super) const CHIP: u8 = 0;

#[derive(Debug)]
pub(super) struct Sensors {
    /// Each with the number of its fan or sensor.
    to_ask: VecDeque<(Question, u8)>,
    /// The number that goes with the question that is open.
    number: u8,
    offered: Mcam,
    /// The codes of supplies do not hold on a director.
    reads_supplies: bool,
}

impl Sensors {
    pub(super) fn new(is_director: bool) -> Self {
        let to_ask = VecDeque::from([(Question::Offers, 0)]);
        Self { to_ask, number: 0, offered: Mcam::default(), reads_supplies: !is_director }
    }

    pub(super) fn next(&mut self, at: Device) -> Option<(Question, Errand)> {
        let (question, number) = self.to_ask.pop_front()?;
        self.number = number;
        let errand = match question {
            Question::Offers => Errand::new(Mcam::read(at), Answer::Offers),
            Question::Label => Errand::new(Msgi::read(at), Answer::Label),
            Question::Supplies => Errand::new(Msps::read(at), Answer::Supplies),
            Question::Fans => Errand::new(Mfcr::read(at), Answer::Fans),
            Question::FanSpeed => Errand::new(Mfsm::read(at, number), Answer::FanSpeed),
            Question::FanLimits => Errand::new(Mfsl::read(at, number), Answer::FanLimits),
            Question::FanFlags => Errand::new(Fore::read(at), Answer::FanFlags),
            Question::Thermometers => Errand::new(Mtcap::read(at), Answer::Thermometers),
            Question::Thermometer => {
                Errand::new(Mtmp::read(at, number.into()), Answer::Temperature)
            }
            Question::HeatFlags => Errand::new(Mtwe::read(at), Answer::HeatFlags),
            _ => return None,
        };
        Some((question, errand))
    }

    /// Asks no more of this kind, as after a timeout. The next fan would only cost another.
    pub(super) fn give_up(&mut self, question: Question) {
        self.to_ask.retain(|&(other, _)| other != question);
    }

    pub(super) fn learn(&mut self, node: &mut NodePhy, answer: Answer) {
        let fan = node.fans.iter_mut().find(|fan| fan.number == self.number);
        match (answer, fan) {
            (Answer::Offers(offered), _) => {
                self.offered = offered;
                self.ask_if(offered.has_register::<Msgi>(), Question::Label, 0);
                self.ask_if(offered.has_register::<Mfcr>(), Question::Fans, 0);
                self.ask_if(offered.has_register::<Mtcap>(), Question::Thermometers, 0);
                let has_supplies = self.reads_supplies && offered.has_register::<Msps>();
                self.ask_if(has_supplies, Question::Supplies, 0);
            }
            (Answer::Label(label), _) => {
                (node.part, node.serial) = (text(label.part()), text(label.serial()));
                (node.revision, node.product) = (text(label.revision()), text(label.product()));
            }
            (Answer::Supplies(register), _) => node.supplies = supplies(&register),
            (Answer::Fans(active), _) => {
                for number in active.tachometers() {
                    node.fans.push(Fan {
                        number,
                        rpm: None,
                        min_rpm: None,
                        max_rpm: None,
                        is_flagged: None,
                    });
                    self.ask_if(self.offered.has_register::<Mfsm>(), Question::FanSpeed, number);
                    self.ask_if(self.offered.has_register::<Mfsl>(), Question::FanLimits, number);
                }
                let has_flags = !node.fans.is_empty() && self.offered.has_register::<Fore>();
                self.ask_if(has_flags, Question::FanFlags, 0);
            }
            (Answer::FanSpeed(speed), Some(fan)) => fan.rpm = Some(speed.rpm()),
            (Answer::FanLimits(limits), Some(fan)) => {
                fan.min_rpm = Some(limits.tach_min()).filter(|&rpm| rpm > 0);
                fan.max_rpm = Some(limits.tach_max()).filter(|&rpm| rpm > 0);
            }
            (Answer::FanFlags(flags), _) => {
                for fan in &mut node.fans {
                    let mask = flags.too_slow() | flags.too_fast();
                    fan.is_flagged = Some(mask >> fan.number & 1 != 0);
                }
            }
            (Answer::Thermometers(map), _) => {
                for sensor in map.sensors().filter(|&sensor| sensor != CHIP) {
                    self.ask_if(self.offered.has_register::<Mtmp>(), Question::Thermometer, sensor);
                }
                self.ask_if(self.offered.has_register::<Mtwe>(), Question::HeatFlags, 0);
            }
            (Answer::Temperature(sensor), _) => {
                node.temperatures.extend(temperature(self.number, &sensor));
            }
            (Answer::HeatFlags(flags), _) => {
                for temperature in &mut node.temperatures {
                    temperature.is_flagged = Some(flags.warns_of(temperature.sensor));
                }
            }
            _ => {}
        }
    }

    fn ask_if(&mut self, is_offered: bool, question: Question, number: u8) {
        if is_offered {
            self.to_ask.push_back((question, number));
        }
    }
}

/// A device that runs is never at exactly 0 °C, so that is a sensor which is not there.
pub(super) fn temperature(sensor: u8, register: &Mtmp) -> Option<Temperature> {
    (register.temperature() != 0).then(|| Temperature {
        sensor,
        name: text(register.name()),
        celsius: register.celsius(),
        max_celsius: register.limit_celsius(),
        is_flagged: None,
    })
}

fn supplies(register: &Msps) -> Vec<Supply> {
    let told = (0..).zip(register.supplies()).filter(|(_, status)| !status.is_blank());
    told.map(|(number, status)| Supply {
        number,
        is_present: status.is_present().then_some(true),
        has_power: status.has_power(),
        is_fan_good: status.is_fan_good().then_some(true),
        watts: status.watts(),
    })
    .collect()
}

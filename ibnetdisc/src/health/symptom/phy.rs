//! What the physical layer and the devices' own sensors show.

use super::Symptom;
use crate::health::Plug;
use crate::health::tally::plural;
use crate::phy::{Ber, LimitSource, LinkDown, Stage};

symptoms! {
    /// What the physical layer and the devices' own sensors show.
    PhySymptom {
        /// the rate of this `stage` is `ber`, which is over the `limit` of that `source`. It is of
        /// the last so many `seconds` if it `is_recent`, and else of all since the counters were
        /// cleared. One `lane` may have most of the raw errors.
        HighBer = "bit-error-rate" {
            stage: Stage,
            ber: Ber,
            limit: Ber,
            source: LimitSource,
            seconds: f64,
            is_recent: bool,
            lane: Option<usize>,
        },
        /// the rate of this `stage` was `ber` in the last so many `seconds`, and `past_ber` before.
        BerRose = "bit-error-rise" { stage: Stage, ber: Ber, seconds: f64, past_ber: Ber },
        /// this `lane` has so many `dbm` of light, which is beyond the module's `limit_dbm`.
        Light = "module-light" { lane: usize, is_sent: bool, dbm: f64, limit_dbm: f64 },
        /// the module is at so many `celsius`, which is beyond its `limit`. It also serves the
        /// `other_ports`.
        ModuleHeat = "module-temperature" { celsius: f64, limit: f64, other_ports: Vec<u8> },
        /// so many modules of a switch are too `hot`, of so many that are `measured`.
        ModulesHot = "modules-hot" { hot: usize, measured: usize, worst: Box<Symptom> },
        /// this `sensor`, of which 0 is the chip, is at so many `celsius`. Without a `limit`, it is
        /// the firmware that calls it too hot.
        DeviceHeat = "device-temperature" { sensor: u8, celsius: f64, limit: Option<f64> },
        /// this `fan` has so many `rpm`. If that is not outside `min_rpm` and `max_rpm`, it is the
        /// firmware that calls it faulty.
        Fan = "fan-speed" { fan: u8, rpm: Option<u16>, min_rpm: Option<u16>, max_rpm: Option<u16> },
        /// so many `fans` of a hot switch show no fault, and turn at `min_rpm` to `max_rpm`.
        SoundFans = "fans-sound" { fans: usize, min_rpm: u16, max_rpm: u16 },
        /// this `supply` is present and gives no power.
        NoPower = "supply-without-power" { supply: u8 },
        /// so many `devices` run this `version`, and so many `others` with the same `board` (for
        /// NVIDIA, the PSID) run the `usual` one.
        Firmware = "firmware-version" {
            version: String,
            devices: usize,
            usual: String,
            others: usize,
            board: String,
        },
        /// the registers of so many `ports` cannot be read, with this `error`. With none, it is
        /// those of the device itself.
        Unread = "registers-unread" { ports: usize, error: String },
        /// so many `nodes` did not give their registers, as the `worst` did not.
        ManyUnread = "registers-unread-widely" { nodes: usize, worst: Box<Symptom> },
        /// the link last went `down` like this.
        LastDown = "last-link-down" { down: LinkDown },
        /// the firmware gives this advice, as a `code` and as `text`, on a port that stays down.
        Advice = "firmware-advice" { code: u16, text: String },
        /// the port holds this module. If it `is_cable`, the far end has the same.
        Module = "module" {
            vendor: Option<String>,
            part: Option<String>,
            serial: Option<String>,
            is_cable: bool,
        },
    }
}

impl PhySymptom {
    pub(super) fn sentence(&self, place: &str) -> String {
        let side = |value: &f64, limit: &f64| if value < limit { "below" } else { "above" };
        match self {
            Self::HighBer { stage, ber, limit, source, seconds, is_recent, lane } => {
                let span = match is_recent {
                    true => format!("in the last {:.0} s", seconds.ceil()),
                    false => "since its counters were cleared".to_owned(),
                };
                let whose = match source {
                    LimitSource::Port => "the port's own",
                    LimitSource::Published => "the published",
                    LimitSource::Ndr => "NDR's",
                };
                let lane = lane.map(|lane| format!("; lane {lane} has most of the raw errors"));
                let lane = lane.unwrap_or_default();
                format!(
                    "{stage} BER is {ber} at {place} {span}, over {whose} limit of {limit}{lane}"
                )
            }
            Self::BerRose { stage, ber, seconds, past_ber } => format!(
                "{stage} BER is {ber} at {place} in the last {:.0} s, and was {past_ber} before",
                seconds.ceil()
            ),
            Self::Light { lane, is_sent, dbm, limit_dbm } => format!(
                "lane {lane} of {place} {} {dbm:.1} dBm, {} the module's limit of {limit_dbm:.1} dBm",
                if *is_sent { "sends" } else { "receives" },
                side(dbm, limit_dbm)
            ),
            Self::ModuleHeat { celsius, limit, other_ports } => {
                let side = side(celsius, limit);
                let mut sentence = format!(
                    "the module in {place} is at {celsius:.0} °C, {side} its limit of {limit:.0} °C"
                );
                for port in other_ports {
                    sentence += &format!(", and also serves port {port}");
                }
                sentence
            }
            Self::ModulesHot { hot, measured, worst } => {
                format!("{hot} of its {measured} modules are too hot; at worst, {worst}")
            }
            Self::DeviceHeat { sensor, celsius, limit } => {
                let what =
                    if *sensor == 0 { "the chip".to_owned() } else { format!("sensor {sensor}") };
                let why = match limit {
                    Some(limit) => format!("above its limit of {limit:.0} °C"),
                    None => "which its firmware calls too hot".to_owned(),
                };
                format!("{what} of {place} is at {celsius:.0} °C, {why}")
            }
            Self::Fan { fan, rpm, min_rpm, max_rpm } => match (*rpm, *min_rpm, *max_rpm) {
                (Some(0), ..) => format!("fan {fan} has stopped"),
                (Some(rpm), Some(least), _) if rpm < least => {
                    format!("fan {fan} turns at {rpm} rpm, below its limit of {least}")
                }
                (Some(rpm), _, Some(most)) if rpm > most => {
                    format!("fan {fan} turns at {rpm} rpm, above its limit of {most}")
                }
                _ => format!("the firmware finds fan {fan} outside its limits"),
            },
            Self::SoundFans { fans, min_rpm, max_rpm } => {
                format!("{} without a fault, at {min_rpm} to {max_rpm} rpm", plural(*fans, "fan"))
            }
            Self::NoPower { supply } => format!("supply {supply} is present, and gives no power"),
            Self::Firmware { version, devices, usual, others, board } => format!(
                "firmware {version} on {}, beside {usual} on {} of type {board}",
                plural(*devices, "device"),
                plural(*others, "other")
            ),
            Self::Unread { ports: 0, error } => format!("its sensors cannot be read: {error}"),
            Self::Unread { ports, error } => {
                format!("the PHY registers of {} cannot be read: {error}", plural(*ports, "port"))
            }
            Self::ManyUnread { nodes, worst } => {
                format!(
                    "{} did not give their PHY registers; at one, {worst}",
                    plural(*nodes, "node")
                )
            }
            Self::LastDown { down } => format!("{place} last went down: {down}"),
            Self::Advice { text, .. } => format!("the firmware says of {place}: {text}"),
            Self::Module { vendor, part, serial, is_cable } => {
                let name = Plug::name([vendor, part, serial].map(Option::as_deref));
                if *is_cable {
                    format!("the cable is {name}")
                } else {
                    format!("{place} holds {name}")
                }
            }
        }
    }
}

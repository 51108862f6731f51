//! Each recording is replayed from its command line: our requests must be the tool's, and our
//! fields what it printed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use ibmad::op::register::{Device, Form, ReadRegister};
use ibmad::types::{Lid, parse_integer};
use ibmad::wire::register::*;
use ibmad::wire::vendor::GeneralInfo;
use ibmad::wire::{Address, DrPath, Key};
use ibmad::{Config, Error, Operation};

use super::{mads, playing, recordings};

struct Case {
    name: String,
    address: Address,
    form: Form,
    register: String,
    indexes: BTreeMap<String, u16>,
    requests: Vec<Vec<u8>>,
    replies: Vec<Vec<u8>>,
    printed: BTreeMap<String, String>,
}

impl Case {
    fn new(folder: &Path, row: &str) -> Self {
        let [name, _, transport, lid, _, command, ..] = row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("a short row: {row}");
        };
        let after = |flag| command.split(' ').skip_while(move |word| *word != flag).nth(1);
        let route = after("-d").and_then(|device| device.strip_prefix("ibdr-"));
        let pairs = ["--indexes", "--op"].into_iter().filter_map(after);
        let pairs = pairs.flat_map(|list| list.split(',')).filter_map(|pair| pair.split_once('='));
        let fields = fs::read_to_string(folder.join(format!("{name}.fields.tsv"))).unwrap();
        let fields = fields.lines().filter_map(|row| {
            row.strip_prefix("mstreg\t").or(row.strip_prefix("vendstat\t"))?.split_once('\t')
        });
        Self {
            name: name.into(),
            address: match route {
                Some(route) => route.replace('.', ",").parse::<DrPath>().unwrap().into(),
                None => Lid::new(parse_integer(lid).unwrap()).into(),
            },
            form: if transport == "smp-lid" { Form::Smp } else { Form::BySize },
            register: after("--reg_name").unwrap_or("GeneralInfo").into(),
            indexes: pairs.map(|(name, n)| (name.into(), parse_integer(n).unwrap())).collect(),
            requests: mads(folder.join(format!("{name}.request.bin"))),
            replies: mads(folder.join(format!("{name}.response.bin"))),
            printed: fields.map(|(name, value)| (name.into(), value.into())).collect(),
        }
    }

    fn index<T: TryFrom<u16>>(&self, name: &str) -> T {
        self.indexes.get(name).copied().unwrap_or(0).try_into().ok().unwrap()
    }

    fn check(&self) {
        let device = Device::with_form(self.address, self.form);
        let number = self.index::<u16>("lp_msb") << 8 | self.index::<u16>("local_port");
        let numbering =
            if self.index::<u8>("pnat") == 1 { PortNumber::InfiniBand } else { PortNumber::Local };
        let (port, plane) = (numbering(number), self.index("plane_ind"));
        macro_rules! placed {
            ($read:expr) => {
                self.compare($read.plane(plane).port_type(self.index("port_type")))
            };
        }
        match (&*self.register, self.index::<u8>("page_select") | self.index::<u8>("grp")) {
            ("PDDR", 0) => placed!(PddrOperational::read(device, port)),
            ("PDDR", 1) => placed!(PddrTroubleshooting::read(device, port)),
            ("PDDR", 3) => {
                let units = [PowerUnit::Dbm, PowerUnit::Microwatts];
                placed!(PddrModule::read(
                    device,
                    port,
                    units[self.index::<usize>("module_info_ext")]
                ))
            }
            ("PDDR", 6) => placed!(PddrLinkDown::read(device, port)),
            ("PPCNT", 0x12) => placed!(PpcntPhysical::read(device, port)),
            ("PPCNT", 0x16) => placed!(PpcntStatistics::read(device, port)),
            ("PPCNT", 0x22) => placed!(PpcntRetransmission::read(device, port)),
            ("PPCNT", 0x23) => placed!(PpcntHistogram::read(device, port)),
            ("PPHCR", _) => {
                placed!(Pphcr::read(device, port).histogram_type(self.index("hist_type")))
            }
            ("PPBMP", _) => self.compare(Ppbmp::read(
                device,
                port,
                BerMonitor::new(self.index("monitor_group")),
            )),
            ("PLIB", _) => self.compare(Plib::read(device, number)),
            ("PLLP", _) => self.compare(Pllp::read(device, number)),
            ("PMLP", _) => self.compare(Pmlp::read(device, number).plane(plane)),
            ("MGIR", _) => self.compare(Mgir::read(device)),
            ("MCAM", _) => self.compare(Mcam::read(device)),
            ("MSGI", _) => self.compare(Msgi::read(device)),
            ("MFCR", _) => self.compare(Mfcr::read(device)),
            ("MFSM", _) => self.compare(Mfsm::read(device, self.index("tacho"))),
            ("MFSL", _) => self.compare(Mfsl::read(device, self.index("tacho"))),
            ("FORE", _) => self.compare(Fore::read(device)),
            ("MTCAP", _) => self.compare(Mtcap::read(device)),
            ("MTWE", _) => self.compare(Mtwe::read(device)),
            ("MSPS", _) => self.compare(Msps::read(device)),
            ("MTMP", _) => {
                let sensor = Mtmp::read(device, self.index("sensor_index"));
                self.compare(sensor.slot(self.index("slot_index")).chip(self.index("asic_index")))
            }
            ("PCAM", _) => {
                let features = Pcam::read(device).feature_group(self.index("feature_group"));
                self.compare(features.register_group(self.index("access_reg_group")))
            }
            ("GeneralInfo", _) => self.compare_general_info(),
            other => panic!("{}: no table for {other:?}", self.name),
        }
    }

    /// Runs `read`, and compares its requests up to `end`. Beyond that the tool sends junk.
    fn replay<O: Operation<Error = Error>>(&self, read: O, end: usize) -> Result<O::Output, Error> {
        let first = &self.requests[0];
        let key = Key::new(u64::from_be_bytes(first[24..32].try_into().unwrap()));
        let (used, unused) = (Config::new(), Key::new(0xbad));
        let config = match first[1] {
            0x0a => used.vendor_key(key).m_key(unused),
            _ => used.m_key(key).vendor_key(unused),
        };
        let (mut client, sent) = playing(self.replies.clone(), config);
        let outcome = client.run(read);
        let sent = sent.lock().unwrap();
        // The tool repeats a TLV that was refused. For us that costs one try.
        let is_tlv_refused = outcome.is_err() && first[16..18] == [0xff, 0x52];
        let expected = if is_tlv_refused { 1 } else { self.requests.len() };
        assert_eq!(sent.len(), expected, "{}", self.name);
        for ((to, ours), theirs) in sent.iter().zip(&self.requests) {
            let end = if ours[16..18] == [0x00, 0x51] { end } else { 256 };
            assert_eq!(to.lid(), self.address.lid(), "{}", self.name);
            assert_eq!(
                (&ours[..8], &ours[16..end]),
                (&theirs[..8], &theirs[16..end]),
                "{}",
                self.name
            );
            assert!(ours.len() == 256 && ours[end..].iter().all(|&byte| byte == 0));
            let has_first_id = ours[8..16] == sent[0].1[8..16];
            assert_eq!(has_first_id, theirs[8..16] == first[8..16], "{}", self.name);
        }
        outcome
    }

    fn compare<R: Register>(&self, read: ReadRegister<R>) {
        let outcome = self.replay(read, (36 + size_of::<R>()).min(256));
        assert_eq!(
            outcome.is_err(),
            self.printed.contains_key("error"),
            "{}: {outcome:?}",
            self.name
        );
        let Ok(register) = outcome else { return };
        for field in R::FIELDS {
            let (name, value) = (field.name(), field.get(&register));
            let place = format!("{}: {name}", self.name);
            match value.as_bytes() {
                Some(bytes) => assert_eq!(bytes, self.bytes(name), "{place}"),
                None => {
                    assert_eq!(value.as_number(), Some(self.number(name).expect(&place)), "{place}")
                }
            }
        }
    }

    fn word(&self, name: &str) -> Option<u64> {
        self.printed.get(name).map(|value| parse_integer(value).unwrap())
    }

    /// The tool splits wide numbers, indexes arrays in brackets, and has names twice in MGIR.
    fn number(&self, name: &str) -> Option<u64> {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let indexed = format!("{stem}[{}]", &name[stem.len()..]);
        let second = name.strip_prefix("sw_").map(|name| format!("{name}#2")).unwrap_or_default();
        [name, &indexed, &second].into_iter().find_map(|name| {
            let halves = |high, low| {
                Some(
                    self.word(&format!("{name}_{high}"))? << 32
                        | self.word(&format!("{name}_{low}"))?,
                )
            };
            self.word(name).or(halves("high", "low")).or(halves("hi", "lo"))
        })
    }

    /// The PSID is printed byte by byte, and other texts word by word.
    fn bytes(&self, name: &str) -> Vec<u8> {
        let size = if name == "psid" { 1 } else { 4 };
        let parts = (0..).map_while(|index| self.word(&format!("{name}[{index}]")));
        parts.flat_map(|part| part.to_be_bytes().into_iter().skip(8 - size)).collect()
    }

    fn compare_general_info(&self) {
        let info = self.replay(GeneralInfo::get(self.address), 256).unwrap();
        let (firmware, [major, minor, sub_minor]) = (info.firmware(), info.software());
        let mut ours = vec![
            ("hw_dev_rev", format!("{:#06x}", info.device_hw_revision())),
            ("hw_dev_id", format!("{:#06x}", info.device_id())),
            ("hw_uptime", format!("{:#010x}", info.uptime())),
            ("fw_build_id", format!("{:#06x}", info.build_id())),
            ("fw_date", format!("{:02x}/{:02x}/{:04x}", info.month(), info.day(), info.year())),
            ("fw_psid", format!("'{}'", info.psid())),
            ("fw_ini_ver", info.ini_file_version().to_string()),
        ];
        let version = |parts: [u32; 3]| parts.map(|part| format!("{part:02}")).join(".");
        // vendstat takes both versions from the wrong fields on devices from NDR on.
        if matches!(info.device_id(), 0xd2f2.. | 0x101c..=0x10ff) {
            let short = [info.major(), info.minor(), info.sub_minor()];
            ours.push(("fw_version", version(short.map(u32::from))));
        } else {
            ours.push((
                "fw_version",
                version([firmware.major, firmware.minor, firmware.sub_minor]),
            ));
            ours.push(("sw_version", version([major, minor, sub_minor].map(u32::from))));
        }
        for (name, value) in ours {
            assert_eq!(value, self.printed[name], "{}: {name}", self.name);
        }
    }
}

#[test]
fn requests_and_fields_are_the_recorded_ones() {
    let folder = std::env::var_os("IBMAD_RECORDINGS").map_or_else(recordings, PathBuf::from);
    let index = fs::read_to_string(folder.join("index.tsv")).unwrap();
    // MCIA is left out on purpose: reading a module's memory clears its alarms.
    let rows: Vec<_> = index.lines().skip(1).filter(|row| !row.contains("MCIA")).collect();
    assert!(!rows.is_empty());
    rows.iter().for_each(|row| Case::new(&folder, row).check());
    println!("{} recordings agree", rows.len());
}

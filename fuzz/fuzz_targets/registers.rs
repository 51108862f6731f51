//! Register reads against any replies, and the simulator's registers against any requests.
//!
//! The input is the register's number, the form, a port, and the replies.

#![no_main]

use std::time::Duration;

use ibfuzz::{accept, dump, inspect, show};
use ibmad::op::register::{Device, Form, ReadRegister};
use ibmad::transport::{self, LocalPort};
use ibmad::types::Lid;
use ibmad::wire::register::*;
use ibmad::wire::vendor::GeneralInfo;
use ibmad::wire::{Address, MAD_SIZE};
use ibmad::{Client, Config, Transport};
use ibnetdisc::sim::Simulator;

const LID: Lid = Lid::new(2);

/// Answers each request with the next MAD of `replies`, after checking that it only reads.
fn client(replies: &[u8]) -> Client {
    let mut replies = replies.chunks(MAD_SIZE).map(<[u8]>::to_vec).collect::<Vec<_>>().into_iter();
    let device = transport::from_fn(LocalPort::default(), move |_, request| {
        let (is_smp, is_tlv) = (request[1] != 0x0a, request[16] == 0xff);
        let body = if is_smp { 64 } else { 32 };
        assert_eq!(if is_tlv { request[body + 6] } else { request[3] }, 1, "no read");
        let register = &request[body + if is_tlv { 20 } else { 4 }..];
        assert!(
            register[4] >> 7 == 0 && register[8..].iter().all(|&byte| byte == 0),
            "it may clear"
        );

        // The header is put right, or next to nothing would reach the decoders. Its status stays.
        let mut reply = replies.next()?;
        reply.get_mut(8..24)?.copy_from_slice(&request[8..24]);
        reply[..4].copy_from_slice(&[1, request[1], 1, 0x81]);
        Some(reply)
    });
    Client::new(device).with_config(Config::new().retries(1))
}

fn rates(rates: impl IntoIterator<Item = Ber>) {
    for ber in rates {
        show(ber);
        assert!(ber.rate().is_none_or(|rate| (0.0..=15.0).contains(&rate)));
    }
}

fn module(module: PddrModule) {
    let texts = [module.vendor(), module.part_number(), module.serial_number(), module.revision()];
    texts.into_iter().chain([module.made()]).for_each(show);
    inspect((module.firmware(), module.technology()));
    let mut numbers = vec![module.length_metres(), module.celsius(), module.volts()];
    let mut lanes = vec![module.bias_milliamps()];
    let mut limits = vec![module.celsius_limits(), module.volts_limits(), module.bias_limits()];
    for unit in [PowerUnit::Dbm, PowerUnit::Microwatts] {
        lanes.extend([module.rx_milliwatts(unit), module.tx_milliwatts(unit)]);
        limits.extend([module.rx_limits(unit), module.tx_limits(unit)]);
    }
    numbers.extend(lanes.into_iter().flatten().flatten().map(Some));
    numbers.extend(limits.into_iter().flatten().flat_map(|it| [*it.start(), *it.end()].map(Some)));
    assert!(numbers.into_iter().flatten().all(f64::is_finite));
}

fn read<R: Register>(client: &mut Client, read: ReadRegister<R>) -> Option<R> {
    accept(client.run(read)).inspect(dump)
}

fn decode(client: &mut Client, number: u8, device: Device, local: u16) -> Option<()> {
    let port = PortNumber::Local(local);
    match number {
        0 => inspect(read(client, PddrOperational::read(device, port))?.speed()),
        1 => show(read(client, PddrTroubleshooting::read(device, port))?.message()),
        2 => module(read(client, PddrModule::read(device, port, PowerUnit::Microwatts))?),
        3 => {
            let down = read(client, PddrLinkDown::read(device, port))?;
            show(down.local_reason_opcode());
            rates([down.last_raw_ber(), down.last_effective_ber(), down.last_symbol_ber()]);
        }
        4 => {
            let errors = read(client, PpcntStatistics::read(device, port))?;
            rates([errors.raw_ber(), errors.effective_ber(), errors.symbol_ber()]);
            rates(errors.lane_ber());
        }
        5 => inspect(read(client, PpcntPhysical::read(device, port).plane(local as u8))),
        6 => inspect(read(client, PpcntRetransmission::read(device, port))),
        7 => inspect(read(client, PpcntHistogram::read(device, port))?.hist()),
        8 => inspect(read(client, Pphcr::read(device, port))?.high_val()),
        9 => {
            let limits = read(client, Ppbmp::read(device, port, BerMonitor::new(local as u8)))?;
            rates([limits.alarm(), limits.warning(), limits.normal()]);
        }
        10 => inspect(read(client, Plib::read(device, local))),
        11 => inspect(read(client, Pllp::read(device, local))),
        12 => inspect(read(client, Pmlp::read(device, local))?.rx_lane()),
        13 => inspect(read(client, Pcam::read(device))?.has(Feature::new(local as u8))),
        14 => inspect(read(client, Mtmp::read(device, local))?.celsius()),
        15 => show(read(client, Mgir::read(device))?.psid()),
        18 => inspect(read(client, Mcam::read(device))?.has_register::<Msps>()),
        19 => {
            let label = read(client, Msgi::read(device))?;
            [label.serial(), label.part(), label.revision(), label.product()]
                .into_iter()
                .for_each(show);
        }
        20 => inspect(read(client, Mfcr::read(device))?.tachometers().count()),
        21 => inspect(read(client, Mfsm::read(device, local as u8))),
        22 => inspect(read(client, Mfsl::read(device, local as u8))),
        23 => inspect(read(client, Fore::read(device))?.too_slow()),
        24 => inspect(read(client, Mtcap::read(device))?.sensors().count()),
        25 => inspect(read(client, Mtwe::read(device))?.warns_of(local as u8)),
        26 => {
            let supplies = read(client, Msps::read(device))?.supplies();
            inspect(supplies.map(|supply| (supply.has_power(), supply.watts())));
        }
        _ => {
            let info = accept(client.run(GeneralInfo::get(LID))).inspect(dump)?;
            inspect((show(info.psid()), info.software(), Device::new(LID, &info)));
            assert_eq!(info.firmware().to_string().parse(), Ok(info.firmware()));
        }
    }
    Some(())
}

/// Sends what follows a header to the simulator, whose agent must answer it.
fn ask_simulator(form: u8, lid: u8, rest: &[u8]) {
    let [high, low] = [0x0017, 0x0050, 0x0051, 0x0090, 0x0091, 0xff52u16]
        [usize::from(form >> 2) % 6]
        .to_be_bytes();
    let mut mad = vec![1, if form & 1 == 0 { 0x0a } else { 0x01 }, 1, 1 + (form >> 1 & 1)];
    mad.extend([0; 12].into_iter().chain([high, low, 0, 0]).chain(rest.iter().copied()));
    mad.resize(MAD_SIZE, 0);
    let to = Address::from(Lid::new(1 + u16::from(lid) % 35));
    let mut port = Simulator::demo().attach_origin().unwrap();
    let timeout = Duration::from_secs(1);
    port.send(&to, &mad, Some(timeout)).unwrap();
    let deadline = port.now() + timeout;
    assert!(port.recv(deadline).unwrap().is_some_and(|event| !event.is_timeout()));
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[number, form, high, low, ref rest @ ..] = input else { return };
    if number % 27 == 17 {
        return ask_simulator(form, low, rest);
    }
    let form = [Form::BySize, Form::Block, Form::VendorTlv, Form::Smp][usize::from(form % 4)];
    let local = u16::from_be_bytes([high, low]);
    decode(&mut client(rest), number % 27, Device::with_form(LID, form), local);
});

//! Each PA query, over a stream whose frames are damaged, and in band.
//!
//! The input is the query's number, the size of each read, and a [`Script`].

#![no_main]

use std::collections::VecDeque;
use std::fmt::Debug;
use std::io::{self, Read, Write};

use ibfuzz::tamper::{Fate, Script, Tampered, attribute_of};
use ibfuzz::{accept, dump, inspect};
use ibmad::opa::{
    Comparator, Condition, CounterSelect, FabricExecutive, Focus, Frozen, Image, ImageId, Lid,
    LinkFilter, NodeFilter, Pa, Query, Reading, VfCounterSelect, Window,
};
use ibmad::sa::Table;
use ibmad::wire::Layout;
use ibmad::{Client, transport};

const FRAME_HEADER: usize = 24;
const MAD_HEADER: usize = 56;
const GET_TABLE: u8 = 0x12;
/// Wide enough for any record.
const STRIDE: u16 = 688;

/// A sound reply. Its data is all ones, which claims every capability.
fn answer(request: &[u8]) -> Vec<u8> {
    let mut mad = request[..MAD_HEADER].to_vec();
    mad.resize(MAD_HEADER + 2 * usize::from(STRIDE), 0xff);
    if mad[3] == GET_TABLE {
        mad[3] |= 0x80;
        mad[24..28].copy_from_slice(&[1, 1, 0xff, 0]);
        mad[44..46].copy_from_slice(&(STRIDE / 8).to_be_bytes());
    } else {
        mad[3] = 0x81;
    }
    mad
}

/// A Fabric Executive in memory. It closes the connection rather than keep a reader waiting.
struct Stream {
    script: Script,
    unread: VecDeque<u8>,
    read_size: usize,
}

impl Write for Stream {
    fn write(&mut self, request: &[u8]) -> io::Result<usize> {
        let mad = answer(&request[FRAME_HEADER..]);
        let size = mad.len() as u32;
        let header = [0x31e0_cc01, size + FRAME_HEADER as u32, 0x80, size, 0, 0];
        let mut frame = [header.map(u32::to_be_bytes).as_flattened(), &mad].concat();
        match self.script.apply(attribute_of(&mad), &mut frame) {
            Fate::Delivered => self.unread.extend(frame),
            Fate::Repeated => self.unread.extend(frame.repeat(2)),
            Fate::Lost | Fate::TimedOut => {}
            Fate::TransportFails => return Err(io::ErrorKind::BrokenPipe.into()),
        }
        Ok(request.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.read_size.min(buffer.len());
        self.unread.read(&mut buffer[..size])
    }
}

fn one<T: Debug>(client: &mut Client, query: Query<T>) {
    inspect(accept(client.run(query)));
}

fn rows<R: Layout + Debug>(client: &mut Client, query: Query<Table<R>>) {
    let Some(table) = accept(client.run(query)) else { return };
    assert_eq!(table.iter().count(), table.len());
    table.iter().next_back().into_iter().for_each(dump);
}

fn ask(client: &mut Client, pa: Pa, number: u8) {
    let (live, lid, window) = (Image::LIVE, Lid::new(1), Window::first(10));
    let conditions = [Condition::new(Focus::INTEGRITY, Comparator::GREATER, 0)];
    let frozen = Frozen::adopt(ImageId::default());
    match number % 22 {
        0 => one(client, pa.pm_config()),
        1 => one(client, pa.group_list(live)),
        2 => one(client, pa.group_info("All", live)),
        3 => rows(client, pa.group_config("All", live)),
        4 => rows(client, pa.group_nodes("All", NodeFilter::default(), live)),
        5 => rows(client, pa.group_links("All", LinkFilter::ALL, live)),
        6 => rows(client, pa.focus_ports("All", Focus::INTEGRITY, window, live)),
        7 => rows(client, pa.multi_focus_ports("All", &conditions, None, window, live)),
        8 => one(client, pa.port_counters(lid, 1, Reading::Delta, live)),
        9 => one(client, pa.clear_port_counters(lid, 1, CounterSelect::all())),
        10 => one(client, pa.clear_all_port_counters(CounterSelect::all())),
        11 => one(client, pa.image_info(live.offset(-1))),
        12 => one(client, pa.freeze(live)),
        13 => one(client, pa.renew(&frozen)),
        14 => one(client, pa.release(frozen)),
        15 => one(client, pa.move_freeze(&frozen, live)),
        16 => one(client, pa.vf_list(live)),
        17 => one(client, pa.vf_info("Default", live)),
        18 => rows(client, pa.vf_config("Default", live)),
        19 => one(client, pa.vf_port_counters("Default", lid, 1, Reading::Total, live)),
        20 => one(client, pa.clear_vf_port_counters("Default", lid, 1, VfCounterSelect::all())),
        _ => rows(client, pa.vf_focus_ports("Default", Focus::VF_CONGESTION, window, live)),
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [number, read_size, edits @ ..] = input else { return };
    let read_size = 8 * usize::from(*read_size) + 7;
    let stream = Stream { script: Script::new(edits), unread: VecDeque::new(), read_size };
    let port = transport::from_fn(Default::default(), |_, request| Some(answer(request)));
    for (mut client, greeting) in [
        (Client::new(FabricExecutive::new(stream, |_, _| Ok(()))), Pa::out_of_band()),
        (Client::new(Tampered::new(port, edits)), Pa::at(ibmad::types::Lid::new(1))),
    ] {
        if let Some(pa) = accept(client.run(greeting)) {
            ask(&mut client, pa, *number);
            // A failure must leave the client fit to fail again.
            ask(&mut client, pa, 0);
        }
    }
});

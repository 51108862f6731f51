//! Compares get, set and dump with the installed libibmad, for every field that it knows.
//!
//! To compare with another version, point `IBMAD_HEADER` at its `mad.h` and `LD_LIBRARY_PATH` at
//! its library. `docs/coming-from-c.md` gives the reason for each difference that is allowed here.

mod c;
mod layouts;

use std::fs;
use std::path::Path;

use c::{Buffer, CField};
use ibmad::wire::{Field, Layout, Style, Value};

/// Enough for each value of a field of eight bits to get its turn.
const ROUNDS: u64 = 512;

/// Where libibmad wrongly reads these fields: in the other half of their 32-bit word.
const MISPLACED: &[(&str, u16)] = &[
    ("IB_PC_QP1_DROP_F", 176),
    ("IB_PORT_EXT_HDR_FEC_MODE_SUPPORTED_F", 96),
    ("IB_PORT_EXT_HDR_FEC_MODE_ENABLED_F", 144),
    ("IB_PORT_EXT_NDR_FEC_MODE_SUPPORTED_F", 128),
    ("IB_PORT_EXT_NDR_FEC_MODE_ENABLED_F", 176),
];

/// libibmad prints no value for these.
const UNPRINTED: &[&str] =
    &["IB_SA_DATA_F", "IB_GS_DATA_F", "IB_DRSMP_PATH_F", "IB_DRSMP_RPATH_F", "IB_SA_SR_KEY_F"];

#[test]
fn every_field_of_libibmad_reads_writes_and_prints_alike() {
    c::silence_warnings();
    let fields = c::fields();
    assert!(fields.len() > 600, "only {} fields were found in the header", fields.len());
    let lacking = fields
        .iter()
        .filter(|theirs| !layouts::of(&theirs.constant).iter().any(|compare| compare(theirs)));
    let lacking: Vec<_> = lacking.map(|theirs| (&theirs.constant, &theirs.name)).collect();
    assert!(lacking.is_empty(), "we lack {lacking:?}");
    println!("{} fields agree", fields.len());
}

#[test]
fn the_reference_finds_every_field_by_its_c_name() {
    fn sources(folder: &Path) -> String {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        paths
            .map(|it| if it.is_dir() { sources(&it) } else { fs::read_to_string(it).unwrap() })
            .collect()
    }
    let sources = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/wire"));
    let mut lacking = Vec::from_iter(c::fields().into_iter().map(|field| field.constant));
    // Those that mark where a group begins or ends have a second name, which is the alias.
    lacking.retain(|name| !name.ends_with("_FIRST_F") && !name.ends_with("_LAST_F"));
    assert!(lacking.len() > 500);
    lacking.retain(|name| !sources.contains(&format!("\"{name}\"")));
    assert!(lacking.is_empty(), "no doc alias for {lacking:?}");
}

fn compare<L: Layout>(theirs: &CField) -> bool {
    let Some(index) = L::FIELDS.iter().position(|field| field.name() == theirs.name) else {
        return false;
    };
    let mut ours = L::FIELDS[index];
    let what = format!("{} and {}'s {ours:?}", theirs.constant, L::NAME);
    let misplaced = MISPLACED.iter().find(|(constant, _)| *constant == theirs.constant);
    if let Some(&(_, offset)) = misplaced {
        assert_eq!(ours.offset() ^ 16, usize::from(offset), "{what}");
        ours = Field::new(ours.name(), offset, ours.width() as u16, ours.style());
    }

    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..ROUNDS {
        let before: Buffer = std::array::from_fn(|_| random.u8(..));
        let read = ours.get(L::from_bytes(&before).unwrap());
        assert_eq!(as_in_c(read, ours.width()), theirs.get(&before), "get of {what}");

        let (mut our_buffer, mut their_buffer) = (before, before);
        let layout = L::from_bytes_mut(&mut our_buffer).unwrap();
        write_sample(ours, layout, round, &mut random);
        let value = as_in_c(ours.get(layout), ours.width());
        let line = match misplaced {
            Some(_) => format!("{:.<33}{}", format!("{}:", ours.name()), ours.get(layout)),
            None => dump_line(layout, index),
        };
        theirs.set(&mut their_buffer, value);
        assert_eq!(our_buffer, their_buffer, "set of {what}");
        assert_eq!(as_c_prints(line, ours, theirs), theirs.dump(value), "dump of {what}");
    }
    true
}

/// Writes each small number in turn, and then random ones.
fn write_sample<L: Layout>(
    field: Field<L>,
    layout: &mut L,
    round: u64,
    random: &mut fastrand::Rng,
) {
    let size = field.width() / 8;
    let bytes: Vec<u8> = if field.width() <= 64 {
        let number = if round < 256 { round } else { random.u64(..) };
        return field.set(layout, number & u64::MAX >> (64 - field.width())).unwrap();
    } else if field.style() == Style::Text {
        (0..random.usize(..=size)).map(|_| random.u8(b' '..=b'~')).collect()
    } else {
        (0..size).map(|_| random.u8(..)).collect()
    };
    field.set_bytes(layout, &bytes).unwrap();
}

/// What [`Layout::dump`] prints for one field. A line that starts with a tab continues a field.
fn dump_line<L: Layout>(layout: &L, index: usize) -> String {
    let dump = format!("{:#}", layout.dump()).replace("\n\t", "\0");
    dump.lines().nth(index).unwrap().replace('\0', "\n\t")
}

fn as_in_c(value: Value<'_>, width: usize) -> Buffer {
    let bytes = match value.as_number() {
        Some(number) if width <= 32 => &(number as u32).to_ne_bytes()[..],
        Some(number) => &number.to_ne_bytes(),
        None => value.as_bytes().unwrap(),
    };
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

/// Applies libibmad's known faults to our line.
fn as_c_prints<L>(mut line: String, ours: Field<L>, theirs: &CField) -> String {
    const VALUE: usize = 33;
    if UNPRINTED.contains(&theirs.constant.as_str()) {
        line.truncate(VALUE);
    } else if ours.style() == Style::Text {
        line.truncate(VALUE + ours.width() / 8 - 1);
    } else if theirs.constant == "IB_VEND2_OUI_F" {
        let oui = u32::from_str_radix(&line.split_off(VALUE), 16).unwrap();
        line.extend(oui.to_ne_bytes()[..3].iter().map(|byte| format!("{byte:02x}")));
    }
    line
}

//! Reads and writes the same 16 fields of PortInfo, in each of 64 buffers, in several ways.
//!
//! `cargo bench -p ibbenches --bench fields --features libibmad` adds libibmad to the comparison.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use ibmad::wire::smp::PortInfo;
use ibmad::wire::{Field, Layout};

/// What a link report needs of a port.
const FIELDS: [Field<PortInfo>; 16] = [
    PortInfo::LID,
    PortInfo::MASTER_SM_LID,
    PortInfo::CAPABILITY_MASK,
    PortInfo::LOCAL_PORT_NUM,
    PortInfo::LINK_WIDTH_ENABLED,
    PortInfo::LINK_WIDTH_ACTIVE,
    PortInfo::PORT_STATE,
    PortInfo::PORT_PHYSICAL_STATE,
    PortInfo::LMC,
    PortInfo::LINK_SPEED_ACTIVE,
    PortInfo::NEIGHBOR_MTU,
    PortInfo::VL_STALL_COUNT,
    PortInfo::HOQ_LIFE,
    PortInfo::OPERATIONAL_VLS,
    PortInfo::CAPABILITY_MASK2,
    PortInfo::LINK_SPEED_EXT_ACTIVE,
];

fn typed(port: &PortInfo) -> u64 {
    let values: [u64; 16] = [
        port.lid().get().into(),
        port.master_sm_lid().get().into(),
        port.capability_mask().bits().into(),
        port.local_port_num().into(),
        port.link_width_enabled().bits().into(),
        port.link_width_active().get().into(),
        port.port_state().get().into(),
        port.port_physical_state().get().into(),
        port.lmc().into(),
        port.link_speed_active().into(),
        port.neighbor_mtu().get().into(),
        port.vl_stall_count().into(),
        port.hoq_life().into(),
        port.operational_vls().into(),
        port.capability_mask2().bits().into(),
        port.link_speed_ext_active().into(),
    ];
    values.iter().sum()
}

#[cfg(feature = "libibmad")]
#[allow(unsafe_code)]
mod c {
    use std::ffi::{CStr, c_char, c_int};

    use super::{Field, Layout, PortInfo};

    #[link(name = "ibmad")]
    unsafe extern "C" {
        fn mad_field_name(field: c_int) -> *const c_char;
        fn mad_get_field(buffer: *const u8, base: c_int, field: c_int) -> u32;
        fn mad_set_field(buffer: *mut u8, base: c_int, field: c_int, value: u32);
    }

    /// A PortInfo member of `enum MAD_FIELDS`.
    #[derive(Clone, Copy)]
    pub(crate) struct CField(c_int);

    impl CField {
        pub(crate) fn new(field: Field<PortInfo>) -> Self {
            // SAFETY: every libibmad has 400 rows, and each holds a string.
            let name = |index| unsafe { CStr::from_ptr(mad_field_name(index)) };
            let mut named = (0..400).filter(|&index| name(index).to_str() == Ok(field.name()));
            // ClassPortInfo has a field of this name, and comes first.
            let index = named.nth(usize::from(field == PortInfo::CAPABILITY_MASK2));
            Self(index.expect("libibmad has the field"))
        }

        pub(crate) fn get(self, port: &PortInfo) -> u64 {
            // SAFETY: the field lies within a PortInfo.
            unsafe { mad_get_field(port.bytes().as_ptr(), 0, self.0) }.into()
        }

        pub(crate) fn set(self, port: &mut PortInfo, value: u32) {
            // SAFETY: the field lies within a PortInfo.
            unsafe { mad_set_field(port.bytes_mut().as_mut_ptr(), 0, self.0, value) };
        }
    }
}

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut ports = [PortInfo::default(); 64];
    ports.iter_mut().for_each(|port| random.fill(port.bytes_mut()));
    let throughput = Throughput::Elements((ports.len() * FIELDS.len()) as u64);
    // Hidden from the optimiser, as a field chosen at run time is.
    let fields = black_box(FIELDS);
    #[cfg(feature = "libibmad")]
    let c_fields = black_box(FIELDS.map(c::CField::new));

    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("get");
    group.throughput(throughput.clone());
    macro_rules! get {
        ($name:literal, $sum_of_fields:expr) => {
            let sum_of_fields = $sum_of_fields;
            assert!(ports.iter().all(|port| sum_of_fields(port) == typed(port)));
            group.bench_function($name, |bencher| {
                bencher
                    .iter(|| ports.iter().map(|port| sum_of_fields(black_box(port))).sum::<u64>());
            });
        };
    }
    get!("typed", typed);
    get!("field", |port| fields
        .iter()
        .filter_map(|field| field.get(port).as_number())
        .sum::<u64>());
    #[cfg(feature = "libibmad")]
    get!("libibmad", |port| c_fields.iter().map(|field| field.get(port)).sum::<u64>());
    group.finish();

    let mut group = criterion.benchmark_group("set");
    group.throughput(throughput);
    let value = black_box(5u32);
    group.bench_function("field", |bencher| {
        bencher.iter(|| {
            for port in black_box(&mut ports) {
                fields.iter().for_each(|field| field.set(port, value.into()).unwrap());
            }
        });
    });
    #[cfg(feature = "libibmad")]
    group.bench_function("libibmad", |bencher| {
        bencher.iter(|| {
            for port in black_box(&mut ports) {
                c_fields.iter().for_each(|field| field.set(port, value));
            }
        });
    });
    group.finish();
    criterion.final_summary();
}

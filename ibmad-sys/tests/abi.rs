//! Compares the crate with the installed kernel headers.

use std::io::Write;
use std::mem::offset_of;
use std::process::{Command, Stdio};

use ibmad_sys::*;

const HEADER: &str = "#include <rdma/ib_user_mad.h>\n";

/// Set `REGENERATE=1` to write the file instead.
#[test]
fn the_bindings_are_what_bindgen_generates() {
    let generated = bindgen::builder()
        .header_contents("umad.h", HEADER)
        .allowlist_type("ib_user_mad_(hdr|hdr_old|reg_req2)")
        .allowlist_var("IB_IOCTL_MAGIC|IB_USER_MAD_(ABI_VERSION|USER_RMPP)")
        .use_core()
        .derive_default(true)
        .layout_tests(false)
        .disable_header_comment()
        .raw_line("// Generated from Linux's <rdma/ib_user_mad.h> by tests/abi.rs. Do not edit.")
        .generate()
        .unwrap()
        .to_string();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/bindings.rs");
    if std::env::var_os("REGENERATE").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), generated);
}

macro_rules! layout {
    ($name:ident: $($field:ident)*) => {
        vec![
            (concat!("sizeof(struct ", stringify!($name), ")"), size_of::<$name>()),
            $((
                concat!("offsetof(struct ", stringify!($name), ", ", stringify!($field), ")"),
                offset_of!($name, $field),
            )),*
        ]
    };
}

macro_rules! requests {
    ($($name:ident)*) => { vec![$((stringify!($name), $name as u32 as usize)),*] };
}

#[test]
fn sizes_offsets_and_requests_are_the_c_compilers() {
    let facts = [
        layout!(ib_user_mad_hdr_old: length lid gid flow_label),
        layout!(ib_user_mad_hdr: id status timeout_ms retries length qpn qkey lid sl path_bits
            grh_present gid_index hop_limit traffic_class gid flow_label pkey_index),
        layout!(ib_user_mad_reg_req: id method_mask qpn mgmt_class mgmt_class_version oui
            rmpp_version),
        layout!(ib_user_mad_reg_req2: id qpn mgmt_class mgmt_class_version flags method_mask oui
            rmpp_version),
        requests!(IB_USER_MAD_REGISTER_AGENT IB_USER_MAD_UNREGISTER_AGENT IB_USER_MAD_ENABLE_PKEY
            IB_USER_MAD_REGISTER_AGENT2),
    ];
    let mut compiler = Command::new("cc")
        .args(["-fsyntax-only", "-xc", "-"])
        .stdin(Stdio::piped())
        .spawn()
        .expect("a C compiler named cc");
    let mut source = compiler.stdin.take().unwrap();
    writeln!(source, "#include <stddef.h>\n{HEADER}").unwrap();
    for (expression, value) in facts.concat() {
        writeln!(source, "_Static_assert({expression} == {value}u, \"{expression}\");").unwrap();
    }
    drop(source);
    assert!(compiler.wait().unwrap().success());
}

//! Saved looks, ibdiagnet2's files, and the archives of either.

#![no_main]

use ibfuzz::fabric::{check, exercise};
use ibfuzz::{accept, show};
use ibnetdisc::look::Look;

/// Whatever loads must be judged, and be written so that it loads again with the same verdict.
fn use_look(look: Look) {
    look.warnings().for_each(|warning| show(ibnetdisc::types::Text::from(warning)));
    exercise(look.fabric());
    check(&look.checkup());
    let mut file = Vec::new();
    look.write(&mut file).unwrap();
    let again = Look::read(&file[..]).unwrap();
    assert_eq!(again.checkup().run().verdict(), look.checkup().run().verdict());
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    accept(Look::read(input).map(use_look));
});

//! A capture, and a survey that is answered from it.

#![no_main]

use ibfuzz::accept;
use ibmad::Client;
use ibmad::transport::Replay;
use ibnetdisc::Survey;

libfuzzer_sys::fuzz_target!(|capture: &[u8]| {
    if let Some(replay) = accept(Replay::new(capture)) {
        accept(Client::new(replay).run(Survey::new().managers(false)));
    }
});

//! The flags that ibping and ibsysstat share, and their servers' loop.

use std::time::Duration;

use anyhow::Context;
use ibmad::ping::Pong;
use ibmad::serve::{Incoming, Response, Service};
use ibmad::types::{ParseError, parse_integer};
use ibmad::wire::Attribute;

use super::Common;
use crate::app::Stop;

/// How soon a server notices that it should stop.
const SLICE: Duration = Duration::from_millis(200);

/// `-o` and `-S`.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Serving {
    /// Use this vendor OUI; client and server need the same
    #[arg(short, long, value_parser = oui, default_value_t = <Pong as Attribute>::OUI)]
    #[arg(hide_default_value = true)]
    pub oui: u32,
    /// Answer, until interrupted
    #[arg(short = 'S', long = "Server", conflicts_with = "sim")]
    pub server: bool,
}

impl Serving {
    /// Claims `service` on the local port, and answers until SIGINT or SIGTERM.
    pub fn serve(
        &self,
        common: &Common,
        service: Service,
        reply_to: impl Fn(&Incoming) -> Response,
    ) -> anyhow::Result<()> {
        let port = common.connect()?.spawn()?;
        let service = service.oui(self.oui);
        let claimed = port.listen(service.clone()).wait();
        let mut requests = claimed.context("cannot serve on this port")?;
        let stop = Stop::on_signal()?;
        log::info!("serving as the agent of {service:?}");
        while !stop.is_asked() {
            if let Some(request) = requests.recv_timeout(SLICE)? {
                requests.respond(reply_to(&request));
            }
        }
        Ok(())
    }
}

fn oui(text: &str) -> Result<u32, ParseError> {
    let oui = parse_integer(text).ok().filter(|oui| (1..=0xff_ffff).contains(oui));
    oui.ok_or(ParseError::expected("an OUI from 1 to 0xffffff"))
}

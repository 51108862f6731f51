//! What a subscriber and the SA say to each other.

use crate::op::{Batch, Set, ready};
use crate::types::{Gid, Lid};
use crate::wire::notice::{InformInfo, Notice};
use crate::wire::sa::{InformInfoRecord, SaHeader, SaStatus};
use crate::wire::{Address, Attribute, Class, Layout, MAD_SIZE, MadHeader, Method, Status};
use crate::{Error, ErrorKind, Operation};

/// Ports that come and go, links that change, error thresholds, and changed settings. A wildcard
/// would add every multicast group, and the keys that the security traps quote.
const TRAPS: [u16; 7] = [64, 65, 128, 129, 130, 131, 144];

/// Subscribes the port with this GID to whichever traps the SA does not list for it, or to all of
/// them `anew`. Gives whether the SA is known to have lacked one.
pub(super) fn renew(
    gid: Gid,
    anew: bool,
) -> impl Operation<Output = bool, Error = Error> + Send + 'static {
    let listed = InformInfoRecord::query()
        .subscriber_gid(gid)
        .optional()
        .map(|table| Some(table.iter().map(InformInfoRecord::trap_number).collect::<Vec<_>>()));
    // An SA need not list its subscribers, and one that drops untrusted queries still takes the
    // Set. Subscribing twice does no harm.
    let listed = listed.or_else(|error| match error.kind() {
        ErrorKind::Status | ErrorKind::InvalidReply | ErrorKind::NotFound | ErrorKind::Timeout => {
            Ok(ready(Ok(None)))
        }
        _ => Err(error),
    });
    listed.and_then(move |listed: Option<Vec<u16>>| {
        let is_listed = |trap: &u16| listed.as_ref().map(|listed| listed.contains(trap));
        let lacked_one = TRAPS.iter().any(|trap| is_listed(trap) == Some(false));
        let wanted = TRAPS.into_iter().filter(|trap| anew || is_listed(trap) != Some(true));
        Ok(inform(wanted, true)?.and_then(move |answers| {
            Ok(ready(answers.into_iter().find_map(Result::err).map_or(Ok(lacked_one), Err)))
        }))
    })
}

/// Ends the local port's subscriptions.
pub(super) fn leave() -> impl Operation<Output = (), Error = Error> + Send + 'static {
    // That is how an SA says that it has no such subscription.
    let is_gone = |error: &Error| error.status() == Some(SaStatus::INVALID_REQUEST.into());
    ready(inform(TRAPS, false)).and_then(Ok).and_then(move |answers: Vec<Result<_, Error>>| {
        let mut errors = answers.into_iter().filter_map(Result::err);
        Ok(ready(errors.find(|error| !is_gone(error)).map_or(Ok(()), Err)))
    })
}

fn inform(
    traps: impl IntoIterator<Item = u16>,
    subscribe: bool,
) -> Result<Batch<Set<InformInfo>>, Error> {
    const ABOUT_A_SECOND: u8 = 18;
    let mut info = InformInfo::default();
    info.set_lid_range_begin(Lid::PERMISSIVE);
    info.set_is_generic(1);
    info.set_subscribe(subscribe.into());
    info.set_trap_type(u16::MAX);
    info.set_qpn(1)?;
    info.set_resp_time_value(ABOUT_A_SECOND)?;
    info.set_producer_type(0xff_ffff)?;
    Ok(Batch::new(traps.into_iter().map(|trap| {
        info.set_trap_number(trap);
        Set::new(Address::SUBNET_MANAGER, 0, &info).repeatable()
    })))
}

/// If `mad` is a Report: its notice, and the answer that keeps the SA from repeating it.
pub(super) fn acknowledge(mad: &[u8]) -> Option<(Notice, [u8; MAD_SIZE])> {
    let header = MadHeader::from_bytes(mad).ok()?;
    let what = (header.class(), header.method(), header.attribute_id());
    if header.is_response() || what != (Class::SUBNET_ADMIN, Method::REPORT, Notice::ID) {
        return None;
    }
    let notice = *Notice::from_bytes(mad.get(size_of::<SaHeader>()..)?).ok()?;
    let mut answer = [0; MAD_SIZE];
    answer[..size_of::<MadHeader>()].copy_from_slice(header.reply(Status::OK).bytes());
    Some((notice, answer))
}

//! Gives a MAD the global route header that a virtual function may demand.
//!
//! Linux does not show that demand in sysfs. It refuses the MAD with EINVAL, so the request is then
//! redirected to the same LID with a GRH. The SA has a well-known GID, and knows those of the rest.

use std::error::Error as _;
use std::io;

use super::Engine;
use super::attempts::Attempt;
use super::transaction::{LOOKUPS, Owner, Phase};
use crate::op::{Reply, Token};
use crate::types::{Gid, Guid};
use crate::wire::sa::PathRecord;
use crate::wire::{Class, Grh};
use crate::{Error, Operation};

const SA_GUID: Guid = Guid::new(0x0200_0000_0000_0002);

fn is_einval(error: &Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::InvalidInput)
}

impl Engine {
    /// The transport would not take the [`Transmit`](super::Transmit) with this id.
    pub(crate) fn handle_refusal(&mut self, id: u32, error: Error) {
        let Some(Attempt { transaction: Some(index), serial, .. }) = self.attempts.remove(id)
        else {
            return;
        };
        // Linux refuses a repeated id until it has tidied up after the answer, so take a new one.
        if id != serial as u32 {
            return self.resend(index);
        }
        let transaction = &mut self.transactions[index];
        let (class, to) = (transaction.request.class(), transaction.destination());
        // With no other attempt open, nothing can end the transaction while it waits for its GID.
        let may_lack_grh = is_einval(&error)
            && !class.is_smp()
            && to.grh().is_none()
            && transaction.attempts.iter().all(|&id| self.attempts.get(id).is_none());
        let (Some(own), Some(lid), true) = (self.local.gid, to.lid(), may_lack_grh) else {
            self.redirections.remove(&transaction.agent_key());
            return self.fail(index, error);
        };
        if class == Class::SUBNET_ADMIN {
            return self.add_grh(index, Gid::from_parts(own.prefix(), SA_GUID));
        }
        let mut lookup =
            PathRecord::query().sgid(own).dlid(lid).reversible(true).numb_path(1).one();
        let Some((_, request)) = lookup.poll_request() else { return self.fail(index, error) };
        // It leaves the window, where the query needs a place.
        if !std::mem::replace(&mut transaction.overdue, true) {
            self.scheduler.mark_overdue(transaction.lane);
        }
        transaction.phase = Phase::Resolving;
        self.submit(Owner { job: LOOKUPS, token: Token(index as u64) }, request);
    }

    pub(super) fn handle_lookup(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        let index = token.0 as usize;
        match reply.and_then(|reply| reply.attribute::<PathRecord>()) {
            Ok(path) => self.add_grh(index, path.dgid()),
            Err(error) => {
                let cause = format!(
                    "the local port takes no MAD without a GRH, as on a virtual function, and the \
                     SA gave no GID for one ({error})"
                );
                self.fail(index, Error::new(error.kind(), cause));
            }
        }
    }

    fn add_grh(&mut self, index: usize, gid: Gid) {
        let to = self.transactions[index].destination();
        // It stays within the subnet.
        self.send_to(index, to.with_grh(Grh::new(gid).with_hop_limit(0)));
    }
}

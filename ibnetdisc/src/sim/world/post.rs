//! Carries requests to the attachments that listen for them, and their answers back.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::time::Duration;

use ibmad::serve::Service;
use ibmad::wire::Address;
use ibmad::{Error, ErrorKind};

use crate::sim::state::PortId;

/// A MAD, and who it is from.
pub(crate) type Letter = (Address, Vec<u8>);

/// What other attachments have sent to one. They may be on other threads.
#[derive(Default)]
pub(crate) struct Mailbox {
    letters: Mutex<VecDeque<Letter>>,
    arrived: Condvar,
}

impl Mailbox {
    pub(crate) fn put(&self, letter: Letter) {
        self.letters.lock().unwrap_or_else(PoisonError::into_inner).push_back(letter);
        self.arrived.notify_all();
    }

    /// Waits for so much real time.
    pub(crate) fn take(&self, wait: Duration) -> Option<Letter> {
        let letters = self.letters.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.arrived.wait_timeout_while(letters, wait, |letters| letters.is_empty());
        waited.unwrap_or_else(PoisonError::into_inner).0.pop_front()
    }
}

#[derive(Default)]
pub(crate) struct Post {
    claims: Vec<(PortId, Service, Weak<Mailbox>)>,
    /// Those who have asked a listener. As in the kernel, the upper half of a transaction id says
    /// whose it is: here it is the position.
    askers: Vec<Weak<Mailbox>>,
}

impl Post {
    pub(crate) fn claim(
        &mut self,
        port: PortId,
        service: Service,
        mailbox: &Arc<Mailbox>,
    ) -> Result<(), Error> {
        self.claims.retain(|(.., mailbox)| mailbox.strong_count() > 0);
        if self.claims.iter().any(|(at, claimed, _)| *at == port && claimed.overlaps(&service)) {
            return Err(Error::new(ErrorKind::InvalidRequest, "another program serves it already"));
        }
        self.claims.push((port, service, Arc::downgrade(mailbox)));
        Ok(())
    }

    pub(crate) fn listener(&self, port: PortId, request: &[u8]) -> Option<Arc<Mailbox>> {
        let mut claims = self.claims.iter();
        claims.find(|(at, service, _)| *at == port && service.takes(request))?.2.upgrade()
    }

    /// The number under which answers find their way back to this mailbox.
    pub(crate) fn enrol(&mut self, mailbox: &Arc<Mailbox>) -> u32 {
        self.askers.push(Arc::downgrade(mailbox));
        self.askers.len() as u32 - 1
    }

    pub(crate) fn asker(&self, number: u32) -> Option<Arc<Mailbox>> {
        self.askers.get(number as usize)?.upgrade()
    }
}

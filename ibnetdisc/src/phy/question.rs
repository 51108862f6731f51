//! What a device can be asked, and how.

use std::fmt;

use ibmad::op::register::Device;
use ibmad::op::{Reply, Request, Token};
use ibmad::wire::register::*;
use ibmad::wire::vendor::GeneralInfo;
use ibmad::{Error, Operation};

use super::Topic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Question {
    Greeting,
    Temperature,
    Offers,
    Label,
    Supplies,
    Fans,
    FanSpeed,
    FanLimits,
    FanFlags,
    Thermometers,
    Thermometer,
    HeatFlags,
    Features,
    Map,
    State,
    Errors,
    RawLimit,
    EffectiveLimit,
    SymbolLimit,
    Bins,
    Histogram,
    Retransmissions,
    Downs,
    LastDown,
    Advice,
    Lanes,
    Module,
}

impl Question {
    /// In order: the state tells which of the others make sense, and the bins and lanes how to
    /// read what follows them.
    pub(super) const OF_PORTS: [(Self, Topic); 13] = [
        (Self::State, Topic::Link),
        (Self::Errors, Topic::Errors),
        (Self::RawLimit, Topic::Limits),
        (Self::EffectiveLimit, Topic::Limits),
        (Self::SymbolLimit, Topic::Limits),
        (Self::Bins, Topic::Histogram),
        (Self::Histogram, Topic::Histogram),
        (Self::Retransmissions, Topic::Retransmissions),
        (Self::Downs, Topic::LinkDown),
        (Self::LastDown, Topic::LinkDown),
        (Self::Advice, Topic::Advice),
        (Self::Lanes, Topic::Module),
        (Self::Module, Topic::Module),
    ];

    /// The bit of PCAM without which it is not asked.
    pub(super) fn feature(self) -> Option<Feature> {
        match self {
            Self::Errors => Some(Feature::STATISTICS),
            Self::State | Self::LastDown | Self::Advice | Self::Lanes | Self::Module => {
                Some(Feature::PDDR)
            }
            _ => None,
        }
    }

    /// Whether that bit promises an answer, so that a refusal is the port's and not the device's.
    pub(super) fn is_promised(self) -> bool {
        matches!(self, Self::Errors | Self::State | Self::Module)
    }

    /// Those that read the same register as this one, and itself.
    pub(super) fn siblings(self) -> Questions {
        use Question::*;
        let registers: [&[Self]; 3] = [
            &[State, LastDown, Advice, Module],
            &[Errors, Histogram, Retransmissions, Downs],
            &[RawLimit, EffectiveLimit, SymbolLimit],
        ];
        let register = registers.into_iter().find(|register| register.contains(&self));
        register.into_iter().flatten().copied().fold(Questions::from(self), Questions::with)
    }

    /// Starts a question about one port, which the chip knows as `local`.
    pub(super) fn ask(self, at: Device, local: u16, plane: u8, unit: PowerUnit) -> Option<Errand> {
        macro_rules! on_plane {
            ($read:expr, $answer:expr) => {
                Errand::new($read.plane(plane), $answer)
            };
        }
        let port = PortNumber::Local(local);
        let limit = |monitor| Errand::new(Ppbmp::read(at, port, monitor), Answer::Limit);
        Some(match self {
            Self::State => on_plane!(PddrOperational::read(at, port), Answer::State),
            Self::Errors => on_plane!(PpcntStatistics::read(at, port), Answer::Errors),
            Self::RawLimit => limit(BerMonitor::RAW),
            Self::EffectiveLimit => limit(BerMonitor::EFFECTIVE),
            Self::SymbolLimit => limit(BerMonitor::SYMBOL),
            Self::Bins => on_plane!(Pphcr::read(at, port), Answer::Bins),
            Self::Histogram => on_plane!(PpcntHistogram::read(at, port), Answer::Histogram),
            Self::Retransmissions => {
                on_plane!(PpcntRetransmission::read(at, port), Answer::Retransmissions)
            }
            Self::Downs => on_plane!(PpcntPhysical::read(at, port), Answer::Downs),
            Self::LastDown => on_plane!(PddrLinkDown::read(at, port), Answer::LastDown),
            Self::Advice => on_plane!(PddrTroubleshooting::read(at, port), Answer::Advice),
            Self::Lanes => on_plane!(Pmlp::read(at, local), Answer::Lanes),
            Self::Module => on_plane!(PddrModule::read(at, port, unit), Answer::Module),
            _ => return None,
        })
    }
}

/// A set of questions.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Questions(u32);

impl Questions {
    pub(super) fn contains(self, question: Question) -> bool {
        self.meets(question.into())
    }

    pub(super) fn meets(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    #[must_use]
    pub(super) fn with(self, others: impl Into<Self>) -> Self {
        Self(self.0 | others.into().0)
    }
}

impl From<Question> for Questions {
    fn from(question: Question) -> Self {
        Self(1 << question as u32)
    }
}

pub(super) enum Answer {
    Greeting(GeneralInfo),
    Temperature(Mtmp),
    Offers(Mcam),
    Label(Msgi),
    Supplies(Msps),
    Fans(Mfcr),
    FanSpeed(Mfsm),
    FanLimits(Mfsl),
    FanFlags(Fore),
    Thermometers(Mtcap),
    HeatFlags(Mtwe),
    Features(Pcam),
    Number(Plib),
    Cage(Pllp),
    State(PddrOperational),
    Errors(PpcntStatistics),
    Limit(Ppbmp),
    Bins(Pphcr),
    Histogram(PpcntHistogram),
    Retransmissions(PpcntRetransmission),
    Downs(PpcntPhysical),
    LastDown(PddrLinkDown),
    Advice(PddrTroubleshooting),
    Lanes(Pmlp),
    Module(PddrModule),
}

/// Any read under way. It has one request open at a time.
pub(super) struct Errand {
    read: Box<dyn Read>,
    token: Token,
}

impl Errand {
    pub(super) fn new<O>(read: O, answer: fn(O::Output) -> Answer) -> Self
    where
        O: Operation<Error = Error> + Send + Sync + 'static,
    {
        Self { read: Box::new(read.map(answer)), token: Token::default() }
    }

    pub(super) fn next_request(&mut self) -> Option<Request> {
        let request;
        (self.token, request) = self.read.poll()?;
        Some(request)
    }

    pub(super) fn handle_reply(&mut self, reply: Result<Reply<'_>, Error>) {
        self.read.handle(self.token, reply);
    }

    pub(super) fn finish(self) -> Result<Answer, Error> {
        self.read.answer()
    }
}

impl fmt::Debug for Errand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Errand").finish_non_exhaustive()
    }
}

/// An [`Operation`] that can be finished in a box.
trait Read: Send + Sync {
    fn poll(&mut self) -> Option<(Token, Request)>;
    fn handle(&mut self, token: Token, reply: Result<Reply<'_>, Error>);
    fn answer(self: Box<Self>) -> Result<Answer, Error>;
}

impl<O: Operation<Output = Answer, Error = Error> + Send + Sync> Read for O {
    fn poll(&mut self) -> Option<(Token, Request)> {
        self.poll_request()
    }

    fn handle(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.handle_reply(token, reply);
    }

    fn answer(self: Box<Self>) -> Result<Answer, Error> {
        self.finish()
    }
}

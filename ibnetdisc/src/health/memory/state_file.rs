//! The file in which one program at a time keeps a memory.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Memory;
use super::requests::Requests;
use crate::Observation;
use crate::format::lock::{Locked, lock_for_saving};
use crate::format::stored::{self, Form, MAX_STORED_SIZE};
use crate::format::{self, FormatError, FormatErrorKind, text};
use crate::health::Checkup;

/// The right to keep a [`Memory`] in a file, from one run or look to the next.
///
/// ```
/// use std::time::Duration;
///
/// use ibnetdisc::health::{Checkup, StateFile};
/// use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("state.json");
/// let mut file = StateFile::open(&path, Duration::from_secs(60))?;
/// let (mut memory, _) = file.load()?;
/// file.take_acceptances(&mut memory)?;
///
/// let look = Client::new(Simulator::demo().attach_origin()?).run(Survey::new())?;
/// let (report, _) = memory.judge(Checkup::of(&look), look.time());
/// println!("{report}");
/// // Only now, so that nothing is stored as told that was not.
/// file.save(&memory, None)?;
/// assert_eq!(StateFile::read(&path)?.faults(), memory.faults());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct StateFile {
    path: PathBuf,
    /// It is missing for a device, and for as long as a full disk has no room for it.
    lock: Option<Locked>,
    requests: Requests,
}

/// An observation that a program may load as any other, and the memory that has taken it in.
#[derive(Serialize)]
struct WithObservation<'a> {
    #[serde(flatten)]
    observation: &'a Observation,
    memory: &'a Memory,
}

#[derive(Deserialize)]
struct MemoryInObservation {
    memory: Option<Memory>,
}

impl StateFile {
    /// Takes the file at `path`, which need not be there yet, until this is dropped.
    ///
    /// It fails if another program keeps the file for all of `patience`, or if the path is wrong.
    pub fn open(path: impl Into<PathBuf>, patience: Duration) -> Result<Self, FormatError> {
        let path = path.into();
        let mut file = Self { requests: Requests::beside(&path)?, path, lock: None };
        match file.lock(patience) {
            Err(error) if Self::is_lasting(&error) => Err(error),
            _ => Ok(file),
        }
    }

    fn lock(&mut self, patience: Duration) -> Result<(), FormatError> {
        if self.lock.is_some() {
            return Ok(());
        }
        match lock_for_saving(&self.path, patience) {
            Ok(lock) => self.lock = lock,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                let cause = "another program keeps its state here";
                return Err(
                    FormatError::new(FormatErrorKind::Io(error.kind()), cause).in_file(&self.path)
                );
            }
            Err(error) => return Err(FormatError::from(error).in_file(&self.path)),
        }
        Ok(())
    }

    /// The memory, and the last observation if that was [saved](Self::save) with it. A file that is
    /// empty or not there gives a memory that has seen nothing.
    ///
    /// It also takes a stored observation alone, as a memory of that one look.
    pub fn load(&self) -> Result<(Memory, Option<Observation>), FormatError> {
        Ok(stored::load_kept(&self.path, MAX_STORED_SIZE, parse)?.unwrap_or_default())
    }

    /// Replaces the file, or leaves it as it was. No key is in it.
    ///
    /// With an observation, the next run can tell rates and congestion. The file is then several
    /// times as large, and is also one that [`Observation::load`] reads.
    pub fn save<'a>(
        &mut self,
        memory: &Memory,
        observation: impl Into<Option<&'a Observation>>,
    ) -> Result<(), FormatError> {
        self.lock(Duration::ZERO)?;
        format::save(&self.path, |out| match observation.into() {
            Some(observation) => stored::write(&WithObservation { observation, memory }, out),
            None => stored::write(memory, out),
        })?;
        self.requests.remove_taken()
    }

    /// Has `memory` accept what was [asked for](Self::request_acceptance). Gives whether anything
    /// was. The requests are removed with the next save.
    pub fn take_acceptances(&mut self, memory: &mut Memory) -> Result<bool, FormatError> {
        let ids = self.requests.take()?;
        for id in &ids {
            memory.accept(id);
        }
        Ok(!ids.is_empty())
    }

    /// The memory in a file that another program may keep.
    pub fn read(path: impl AsRef<Path>) -> Result<Memory, FormatError> {
        text::load_with(path.as_ref(), MAX_STORED_SIZE, parse_memory)
    }

    pub(crate) fn read_from(source: impl Read) -> Result<Memory, FormatError> {
        parse_memory(&text::read(source, MAX_STORED_SIZE)?)
    }

    /// Has whoever keeps the file at `path` [accept](Memory::accept) these faults at the next look,
    /// whether that program runs now or starts later. `all` stands for every one that can be.
    ///
    /// Gives their ids. If one of them has nothing to accept, it fails, and asks for none.
    pub fn request_acceptance(
        path: impl AsRef<Path>,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<String>, FormatError> {
        let path = path.as_ref();
        let mut memory = Self::read(path)?;
        let open: Vec<_> = memory.faults().iter().map(|fault| fault.id().to_owned()).collect();
        let mut accepted = Vec::new();
        for id in ids.into_iter().map(|id| id.as_ref().trim().to_lowercase()) {
            if id == "all" {
                accepted.extend(open.iter().filter(|id| memory.accept(id)).cloned());
            } else if memory.accept(&id) {
                accepted.push(id);
            } else if !accepted.iter().any(|known| known.eq_ignore_ascii_case(&id)) {
                let cause = if open.iter().any(|known| known.eq_ignore_ascii_case(&id)) {
                    "cannot be accepted, as the next look would find it again"
                } else {
                    "is not the id of a loss, or of a cable with past flaps or errors"
                };
                return Err(FormatError::invalid(format_args!("`{id:.60}` {cause}")).in_file(path));
            }
        }
        if !accepted.is_empty() {
            Requests::beside(path)?.add(&accepted)?;
        }
        Ok(accepted)
    }

    /// Whether an error of a state file will last. Others, such as a full disk, may pass.
    pub(crate) fn is_lasting(error: &FormatError) -> bool {
        use io::ErrorKind::{IsADirectory, NotADirectory, NotFound, PermissionDenied, WouldBlock};
        matches!(
            error.kind(),
            FormatErrorKind::Io(
                NotFound | NotADirectory | IsADirectory | PermissionDenied | WouldBlock
            )
        )
    }
}

fn is_observation(text: &str) -> bool {
    #[derive(Deserialize)]
    struct Envelope {
        format: String,
    }
    serde_json::from_str::<Envelope>(text).is_ok_and(|it| it.format == Observation::NAME)
}

fn parse(text: &str) -> Result<(Memory, Option<Observation>), FormatError> {
    if !is_observation(text) {
        return Ok((stored::parse::<Memory, _>(text)?, None));
    }
    let observation: Observation = stored::parse::<Observation, _>(text)?;
    let kept: MemoryInObservation = stored::parse::<Observation, _>(text)?;
    let memory = kept.memory.unwrap_or_else(|| {
        let mut memory = Memory::new();
        memory.judge(Checkup::of(&observation), observation.time());
        memory
    });
    Ok((memory, Some(observation)))
}

fn parse_memory(text: &str) -> Result<Memory, FormatError> {
    if text.trim().is_empty() { Ok(Memory::new()) } else { Ok(parse(text)?.0) }
}

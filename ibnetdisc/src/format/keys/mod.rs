//! The keys of a fabric on which each port has its own, from the subnet manager's cache folder.

mod tables;

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::SystemTime;
use std::{fmt, fs, io};

use ibmad::transport::LocalPort;
use ibmad::wire::{Address, Key};
use ibmad::{KeyKind, KeySource};

use super::{FormatError, FormatErrorKind, text};
use tables::{FILES, Tables};

/// The largest file, `neighbors`, has 45 bytes for each port of the fabric.
const MAX_SIZE: u64 = 256 << 20;

/// The keys in OpenSM's cache folder, usually `/var/cache/opensm`, as a [`KeySource`].
///
/// | File | Gives |
/// |---|---|
/// | `guid2mkey`, `guid2vskey`, `guid2cckey` | A port's M_Key, VS_Key and CC_Key. One of the three must be there |
/// | `neighbors` | The port at the end of a directed route |
/// | `guid2lid` | The port that has a LID |
///
/// A kind of key whose file is missing or empty is left to the client's
/// [`Config`](ibmad::Config). A port that the files do not list is sent nothing.
///
/// As each operation begins, the files are read again if they have changed. If they cannot be read
/// then, the keys from before stay in use. Clones share what was read.
///
/// ```no_run
/// use ibnetdisc::format::KeyFolder;
/// use ibnetdisc::ibmad::{Client, Config};
///
/// let config = Config::new().keys(KeyFolder::open("/var/cache/opensm")?);
/// let mut client = Client::open(Default::default())?.with_config(config);
/// let fabric = client.run(ibnetdisc::Discovery::new())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct KeyFolder {
    path: PathBuf,
    loaded: Arc<RwLock<Loaded>>,
}

struct Loaded {
    tables: Tables,
    /// Taken before the files were read, so that a change during the reading shows next time.
    stamps: Stamps,
}

/// When each file was written, and its size.
type Stamps = [Option<(SystemTime, u64)>; FILES.len()];

impl KeyFolder {
    /// Reads the folder. An error names the file and the line, but never quotes it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        let path = path.as_ref();
        fs::read_dir(path).map_err(|error| FormatError::from(error).in_file(path))?;
        let loaded = Loaded { stamps: stamps(path), tables: read(path)? };
        Ok(Self { path: path.to_owned(), loaded: Arc::new(RwLock::new(loaded)) })
    }

    /// Every key in the files other than 0, for a program that must keep them out of what it
    /// passes on.
    pub fn secrets(&self) -> Vec<Key> {
        self.with(|loaded| loaded.tables.secrets())
    }

    fn with<T>(&self, look: impl FnOnce(&Loaded) -> T) -> T {
        look(&self.loaded.read().unwrap_or_else(PoisonError::into_inner))
    }
}

fn stamps(folder: &Path) -> Stamps {
    FILES.map(|(name, _)| {
        let metadata = fs::metadata(folder.join(name)).ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    })
}

fn read(folder: &Path) -> Result<Tables, FormatError> {
    let mut tables = Tables::default();
    for (name, content) in FILES {
        match text::load_with(&folder.join(name), MAX_SIZE, |text| tables.add(content, text)) {
            Err(error) if error.kind() != FormatErrorKind::Io(io::ErrorKind::NotFound) => {
                return Err(error);
            }
            _ => {}
        }
    }
    tables.check().map_err(|error| error.in_file(folder))?;
    Ok(tables)
}

impl KeySource for KeyFolder {
    fn covers(&self, kind: KeyKind) -> bool {
        self.with(|loaded| loaded.tables.covers(kind))
    }

    fn key(&self, kind: KeyKind, to: &Address, local: &LocalPort) -> Option<Key> {
        self.with(|loaded| loaded.tables.key(kind, to, local))
    }

    fn refresh(&self) {
        let stamps = stamps(&self.path);
        if self.with(|loaded| loaded.stamps == stamps) {
            return;
        }
        let Ok(mut tables) = read(&self.path) else { return };
        let mut loaded = self.loaded.write().unwrap_or_else(PoisonError::into_inner);
        tables.keep_kinds_of(&mut loaded.tables);
        *loaded = Loaded { tables, stamps };
    }
}

/// Leaves out the keys.
impl fmt::Debug for KeyFolder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeyFolder").field("path", &self.path).finish_non_exhaustive()
    }
}

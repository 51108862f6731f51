//! What a replay needs and the packets do not show. It stands in the padding of a record.

use crate::transport::LocalPort;
use crate::types::{Gid, Lid, PKey};
use crate::wire::{Address, Layout};
use crate::{Error, ErrorKind};

const MAGIC: [u8; 4] = *b"ibmd";
const VERSION: u8 = 1;

layout! {
    /// A note as it is stored. A number that is not known is 0, unless it has a flag.
    struct Stored[40] {
        magic, set_magic, MAGIC: [u8; 4], 0, 32, "Magic", BareHex;
        version, set_version, VERSION: u8, 32, 8, "Version", Decimal;
        had_m_key, set_had_m_key, HAD_M_KEY: bool, 40, 1, "HadMKey", Decimal;
        has_local, set_has_local, HAS_LOCAL: bool, 41, 1, "HasLocal", Decimal;
        has_number, set_has_number, HAS_NUMBER: bool, 42, 1, "HasNumber", Decimal;
        multi_plane, set_multi_plane, MULTI_PLANE: bool, 43, 1, "MultiPlane", Decimal;
        omni_path, set_omni_path, OMNI_PATH: bool, 44, 1, "OmniPath", Decimal;
        number, set_number, NUMBER: u8, 48, 8, "Number", Decimal;
        sm_sl, set_sm_sl, SM_SL: u8, 56, 8, "SmSl", Decimal;
        lid, set_lid, LID: Lid, 64, 16, "Lid", Decimal;
        sm_lid, set_sm_lid, SM_LID: Lid, 80, 16, "SmLid", Decimal;
        pkey_index, set_pkey_index, PKEY_INDEX: u16, 96, 16, "PKeyIndex", Decimal;
        pkey, set_pkey, PKEY: PKey, 112, 16, "PKey", Hex;
        gid, set_gid, GID: Gid, 128, 128, "Gid", BareHex;
        length, set_length, LENGTH: u32, 256, 32, "Length", Decimal;
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Note {
    /// The local port, in the first record and whenever it has changed.
    pub(super) local: Option<LocalPort>,
    /// The MAD is a PortInfo whose M_Key was not 0 before it was zeroed.
    pub(super) had_m_key: bool,
    /// The length of a message that is whole in this record, where the packet does not show that:
    /// a table of one record is padded, and one that was cut short looks like a first segment.
    pub(super) length: Option<usize>,
}

impl Note {
    /// Most records have nothing to note, and get no bytes.
    pub(super) fn to_bytes(self) -> Vec<u8> {
        if self == Self::default() {
            return Vec::new();
        }
        let mut stored = Stored::default();
        stored.set_magic(MAGIC);
        stored.set_version(VERSION);
        stored.set_had_m_key(self.had_m_key);
        stored.set_length(self.length.unwrap_or(0) as u32);
        if let Some(local) = self.local {
            let (index, pkey) = local.default_pkey.unwrap_or((0, PKey::new(0)));
            let manager = local.subnet_manager;
            stored.set_has_local(true);
            stored.set_has_number(local.number.is_some());
            stored.set_number(local.number.unwrap_or(0));
            stored.set_multi_plane(local.multi_plane);
            stored.set_omni_path(local.omni_path);
            stored.set_lid(local.lid.unwrap_or(Lid::new(0)));
            stored.set_sm_lid(manager.and_then(|it| it.lid()).unwrap_or(Lid::new(0)));
            stored.set_sm_sl(manager.map_or(0, |it| it.sl()));
            stored.set_pkey_index(index);
            stored.set_pkey(pkey);
            stored.set_gid(local.gid.unwrap_or(Gid::new(0)));
        }
        stored.bytes().to_vec()
    }

    /// Padding that is no note says nothing.
    pub(super) fn from_bytes(padding: &[u8]) -> Result<Self, Error> {
        let stored = Stored::from_bytes(padding).ok().filter(|it| it.magic() == MAGIC);
        let Some(stored) = stored else { return Ok(Self::default()) };
        if stored.version() > VERSION {
            return Err(Error::new(ErrorKind::Unsupported, "a later release wrote this capture"));
        }
        let assigned = |lid: Lid| lid.is_unicast().then_some(lid);
        let manager = assigned(stored.sm_lid()).map(Address::from);
        let local = LocalPort {
            number: stored.has_number().then(|| stored.number()),
            lid: assigned(stored.lid()),
            gid: Some(stored.gid()).filter(|gid| gid.get() != 0),
            subnet_manager: manager.map(|address| address.with_sl(stored.sm_sl())),
            default_pkey: (stored.pkey().get() != 0).then(|| (stored.pkey_index(), stored.pkey())),
            multi_plane: stored.multi_plane(),
            omni_path: stored.omni_path(),
        };
        Ok(Self {
            local: stored.has_local().then_some(local),
            had_m_key: stored.had_m_key(),
            length: Some(stored.length() as usize).filter(|&length| length > 0),
        })
    }
}

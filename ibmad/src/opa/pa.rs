use super::mad::{Answer, Draft, Route};
use super::query::Decode;
use super::*;
use crate::sa::Table;
use crate::types::{Guid, Text};
use crate::wire::bits::Bits;
use crate::wire::{Address, Layout, Method};

/// A Performance Administrator that has been found, and what it can do. It makes the queries.
///
/// It does no I/O and holds no connection: run its queries on the client that found it. A query
/// that the manager cannot serve fails with [`ErrorKind::MissingCapability`], unsent.
#[derive(Clone, Copy, Debug)]
pub struct Pa {
    route: Route,
    info: ClassPortInfo,
}

fn get(name: &'static str, id: u16, size: usize) -> Draft {
    Draft::new(name, id, Method::GET, size)
}

fn set(name: &'static str, id: u16, size: usize) -> Draft {
    Draft::new(name, id, Method::SET, size)
}

fn get_table(name: &'static str, id: u16, size: usize) -> Draft {
    Draft::new(name, id, Method::GET_TABLE, size)
}

fn at_port(draft: Draft, lid: Lid, port: u8) -> Draft {
    draft.put(0, lid.get().to_be_bytes()).put(4, [port])
}

fn record<R: Layout + Copy>(answer: Answer<'_>) -> Result<R, OpaError> {
    answer.record()
}

fn only_row<R: Layout + Copy>(answer: Answer<'_>) -> Result<R, OpaError> {
    answer.only_row()
}

fn table<R: Layout>(answer: Answer<'_>) -> Result<Table<R>, OpaError> {
    let (bytes, stride) = answer.rows(size_of::<R>())?;
    Ok(Table::from_rows(bytes, stride))
}

/// A row is a name of 64 bytes and, if `SIZE` has room, an image.
fn list<const SIZE: usize>(answer: Answer<'_>) -> Result<Vec<ListEntry>, OpaError> {
    let (bytes, stride) = answer.rows(SIZE)?;
    let entry = |row: &[u8]| ListEntry {
        name: Bits::load(row, 0, Name::BITS),
        image: ImageId::from_bytes(&row[64..SIZE]).ok().copied(),
    };
    Ok(bytes.chunks_exact(stride).map(entry).collect())
}

/// Finding the PA. See also [`Pa::in_band`].
impl Pa {
    /// The PA behind a [`FabricExecutive`].
    #[doc(alias = "omgt_pa_get_classportinfo")]
    pub fn out_of_band() -> Query<Self> {
        Self::greet(Route::OutOfBand)
    }

    /// The PA at an in-band address that is already known.
    pub fn at(address: impl Into<Address>) -> Query<Self> {
        Self::greet(Route::InBand(address.into()))
    }

    fn greet(route: Route) -> Query<Self> {
        let request = get("ClassPortInfo", 0x01, 0).build(route, Capabilities::empty());
        Query::new(route, request, |answer| {
            Ok(Self { route: answer.route, info: answer.record()? })
        })
    }

    /// What it said of itself when it was found.
    pub const fn class_port_info(&self) -> &ClassPortInfo {
        &self.info
    }

    /// Its address, if it is reached in band.
    pub const fn address(&self) -> Option<Address> {
        match self.route {
            Route::InBand(address) => Some(address),
            Route::OutOfBand => None,
        }
    }

    /// The settings of the performance manager.
    #[doc(alias = "omgt_pa_get_pm_config")]
    pub fn pm_config(&self) -> Query<PmConfig> {
        self.query(get("PmConfig", 0xa6, 104), record)
    }

    fn query<T>(&self, draft: Draft, decode: Decode<T>) -> Query<T> {
        Query::new(self.route, draft.build(self.route, self.info.capabilities()), decode)
    }

    fn list(&self, name: &'static str, old: u16, new: u16, image: Image) -> Query<Vec<ListEntry>> {
        if image == Image::LIVE && !self.info.capabilities().contains(Capabilities::IMAGE_LISTS) {
            return self.query(get_table(name, old, 0), list::<64>);
        }
        let draft = get_table(name, new, 16).image(0, image).needs(Capabilities::IMAGE_LISTS);
        self.query(draft, list::<80>)
    }

    fn focus(
        &self,
        draft: Draft,
        offset: usize,
        focus: Focus,
        window: Window,
    ) -> Query<Table<FocusPort>> {
        let draft = draft.put(offset, focus.get().to_be_bytes()).put(offset + 4, window.encode());
        let query = self.query(draft.needs(focus.needs()), table);
        match focus.needs() {
            Capabilities::VF_FOCUS_TYPES => query.if_vl_counters_are_read(self.pm_config()),
            _ => query,
        }
    }
}

/// Groups of ports. Every manager has `All`, `HFIs` and `SWs`.
impl Pa {
    /// The groups. Any image but the live one needs [`Capabilities::IMAGE_LISTS`].
    #[doc(alias = "omgt_pa_get_group_list", alias = "omgt_pa_get_group_list2")]
    pub fn group_list(&self, image: Image) -> Query<Vec<ListEntry>> {
        self.list("GroupList", 0xa0, 0xb7, image)
    }

    /// The traffic and trouble of a group.
    #[doc(alias = "omgt_pa_get_group_info")]
    pub fn group_info<'a>(&self, group: impl Into<Text<'a>>, image: Image) -> Query<GroupInfo> {
        let draft = get_table("GroupInfo", 0xa1, 80).text(0, group.into());
        self.query(draft.image(64, image), only_row)
    }

    /// The ports of a group.
    #[doc(alias = "omgt_pa_get_group_config")]
    pub fn group_config<'a>(
        &self,
        group: impl Into<Text<'a>>,
        image: Image,
    ) -> Query<Table<Member>> {
        let draft = get_table("GroupConfig", 0xa2, 80).text(0, group.into());
        self.query(draft.image(64, image), table)
    }

    /// The nodes of a group. It needs [`Capabilities::TOPOLOGY_INFO`].
    #[doc(alias = "omgt_pa_get_group_nodeinfo")]
    pub fn group_nodes<'a>(
        &self,
        group: impl Into<Text<'a>>,
        filter: NodeFilter,
        image: Image,
    ) -> Query<Table<Node>> {
        let draft = get_table("GroupNodeInfo", 0xb5, 160)
            .text(0, group.into())
            .image(64, image)
            .put(80, filter.guid.map_or(0, Guid::get).to_be_bytes())
            .text(88, filter.description.as_ref().map(Name::text).unwrap_or_default())
            .put(152, filter.lid.map_or(0, Lid::get).to_be_bytes());
        self.query(draft.needs(Capabilities::TOPOLOGY_INFO), table)
    }

    /// The links of a group. It needs [`Capabilities::TOPOLOGY_INFO`].
    #[doc(alias = "omgt_pa_get_group_linkinfo")]
    pub fn group_links<'a>(
        &self,
        group: impl Into<Text<'a>>,
        filter: LinkFilter,
        image: Image,
    ) -> Query<Table<Link>> {
        let draft = get_table("GroupLinkInfo", 0xb6, 88)
            .image(0, image)
            .text(16, group.into())
            .put(80, filter.lid.get().to_be_bytes())
            .put(84, [filter.port]);
        self.query(draft.needs(Capabilities::TOPOLOGY_INFO), table)
    }

    /// The links of a group, sorted by `focus`.
    #[doc(alias = "omgt_pa_get_focus_ports")]
    pub fn focus_ports<'a>(
        &self,
        group: impl Into<Text<'a>>,
        focus: Focus,
        window: Window,
        image: Image,
    ) -> Query<Table<FocusPort>> {
        let draft = get_table("FocusPorts", 0xaa, 92).text(0, group.into());
        self.focus(draft.image(64, image), 80, focus, window)
    }

    /// The links of a group that meet `conditions`. It needs [`Capabilities::EXT_FOCUS_TYPES`].
    ///
    /// There can be from one to [`Condition::MAX`], and more than one need an `operator`.
    #[doc(alias = "omgt_pa_get_multiselect_focus_ports")]
    pub fn multi_focus_ports<'a>(
        &self,
        group: impl Into<Text<'a>>,
        conditions: &[Condition],
        operator: Option<Operator>,
        window: Window,
        image: Image,
    ) -> Query<Table<MultiFocusPort>> {
        let mut draft = get_table("MultiFocusPorts", 0xb4, 224)
            .text(0, group.into())
            .image(64, image)
            .put(80, window.encode())
            .put(216, [operator.map_or(0, Operator::get)]);
        if !(1..=Condition::MAX).contains(&conditions.len()) {
            draft = draft.refuse(OpaError::bad_request("a query takes from 1 to 8 conditions"));
        } else if conditions.len() > 1 && operator.is_none() {
            draft = draft.refuse(OpaError::bad_request("several conditions need an operator"));
        }
        for (offset, condition) in (88..216).step_by(16).zip(conditions) {
            draft = draft
                .put(offset, condition.focus().get().to_be_bytes())
                .put(offset + 4, [condition.comparator().get()])
                .put(offset + 8, condition.limit().to_be_bytes())
                .needs(condition.focus().needs());
        }
        self.query(draft.needs(Capabilities::EXT_FOCUS_TYPES), table)
    }
}

/// The counters of ports.
impl Pa {
    /// The counters of one port.
    #[doc(alias = "omgt_pa_get_port_stats", alias = "omgt_pa_get_port_stats2")]
    pub fn port_counters(
        &self,
        lid: Lid,
        port: u8,
        reading: Reading,
        image: Image,
    ) -> Query<PortCounters> {
        let draft = at_port(get("PortCounters", 0xa3, 248), lid, port);
        self.query(draft.put(8, reading.flags().bits().to_be_bytes()).image(24, image), record)
    }

    /// Clears [`Reading::User`] counters of one port.
    #[doc(alias = "omgt_pa_clr_port_counters")]
    pub fn clear_port_counters(&self, lid: Lid, port: u8, counters: CounterSelect) -> Query<()> {
        let draft = at_port(set("ClearPortCounters", 0xa4, 20), lid, port);
        self.query(draft.put(16, without_reserved_bits(counters)), |_| Ok(()))
    }

    /// Clears [`Reading::User`] counters of every port.
    pub fn clear_all_port_counters(&self, counters: CounterSelect) -> Query<()> {
        let draft = set("ClearAllPortCounters", 0xa5, 4);
        self.query(draft.put(0, without_reserved_bits(counters)), |_| Ok(()))
    }
}

fn without_reserved_bits(counters: CounterSelect) -> [u8; 4] {
    (counters.bits() & !0x1f).to_be_bytes()
}

/// Images: the results of single sweeps.
impl Pa {
    /// What a sweep covered.
    #[doc(alias = "omgt_pa_get_image_info")]
    pub fn image_info(&self, image: Image) -> Query<ImageInfo> {
        self.query(get_table("ImageInfo", 0xab, 232).image(0, image), only_row)
    }

    /// Makes the manager keep an image.
    #[doc(alias = "omgt_pa_freeze_image")]
    pub fn freeze(&self, image: Image) -> Query<Frozen> {
        let draft = set("FreezeImage", 0xa7, 16).image(0, image);
        self.query(draft, |answer| answer.record().map(Frozen::adopt))
    }

    /// Starts the lease of a frozen image anew.
    #[doc(alias = "omgt_pa_renew_image")]
    pub fn renew(&self, frozen: &Frozen) -> Query<ImageId> {
        self.query(set("RenewImage", 0xa9, 16).image(0, frozen.image()), record)
    }

    /// Lets a frozen image go.
    #[doc(alias = "omgt_pa_release_image")]
    pub fn release(&self, frozen: Frozen) -> Query<ImageId> {
        self.query(set("ReleaseImage", 0xa8, 16).image(0, frozen.image()), record)
    }

    /// Freezes `to` and releases `frozen` in one step. The result converts to a [`Frozen`].
    #[doc(alias = "omgt_pa_move_image_freeze")]
    pub fn move_freeze(&self, frozen: &Frozen, to: Image) -> Query<MovedFreeze> {
        self.query(set("MoveFreeze", 0xac, 32).image(0, frozen.image()).image(16, to), record)
    }
}

/// Virtual fabrics.
impl Pa {
    /// The virtual fabrics. Any image but the live one needs [`Capabilities::IMAGE_LISTS`].
    #[doc(alias = "omgt_pa_get_vf_list", alias = "omgt_pa_get_vf_list2")]
    pub fn vf_list(&self, image: Image) -> Query<Vec<ListEntry>> {
        self.list("VfList", 0xad, 0xb8, image)
    }

    /// The traffic and trouble of a virtual fabric.
    #[doc(alias = "omgt_pa_get_vf_info")]
    pub fn vf_info<'a>(&self, vf: impl Into<Text<'a>>, image: Image) -> Query<VfInfo> {
        self.query(get_table("VfInfo", 0xae, 88).text(0, vf.into()).image(72, image), only_row)
    }

    /// The ports of a virtual fabric.
    #[doc(alias = "omgt_pa_get_vf_config")]
    pub fn vf_config<'a>(&self, vf: impl Into<Text<'a>>, image: Image) -> Query<Table<Member>> {
        self.query(get_table("VfConfig", 0xaf, 88).text(0, vf.into()).image(72, image), table)
    }

    /// A virtual fabric's counters on one port.
    #[doc(alias = "omgt_pa_get_vf_port_stats", alias = "omgt_pa_get_vf_port_stats2")]
    pub fn vf_port_counters<'a>(
        &self,
        vf: impl Into<Text<'a>>,
        lid: Lid,
        port: u8,
        reading: Reading,
        image: Image,
    ) -> Query<VfPortCounters> {
        let draft = at_port(get("VfPortCounters", 0xb0, 224), lid, port)
            .put(8, reading.flags().bits().to_be_bytes())
            .text(24, vf.into());
        self.query(draft.image(96, image), record)
    }

    /// Clears a virtual fabric's [`Reading::User`] counters on one port.
    #[doc(alias = "omgt_pa_clr_vf_port_counters")]
    pub fn clear_vf_port_counters<'a>(
        &self,
        vf: impl Into<Text<'a>>,
        lid: Lid,
        port: u8,
        counters: VfCounterSelect,
    ) -> Query<()> {
        let draft = at_port(set("ClearVfPortCounters", 0xb1, 96), lid, port).text(16, vf.into());
        self.query(draft.put(88, counters.bits().to_be_bytes()), |_| Ok(()))
    }

    /// The links of a virtual fabric, sorted by `focus`.
    ///
    /// A focus whose name starts with `VF_` first reads the [`PmConfig`], and fails with
    /// [`ErrorKind::VlCountersOff`] if the manager has no values for it.
    #[doc(alias = "omgt_pa_get_vf_focus_ports")]
    pub fn vf_focus_ports<'a>(
        &self,
        vf: impl Into<Text<'a>>,
        focus: Focus,
        window: Window,
        image: Image,
    ) -> Query<Table<FocusPort>> {
        let draft = get_table("VfFocusPorts", 0xb2, 100).text(0, vf.into());
        self.focus(draft.image(72, image), 88, focus, window)
    }
}

//! The handle on a simulated subnet.

use std::fmt;
use std::time::Duration;

use ibmad::types::{Guid, Lid};
use ibmad::wire::pma::Capabilities;
use ibmad::wire::smp::SmState;
use ibmad::wire::{Class, Status};
use ibmad::{Error, ErrorKind};

use super::agents::VendorRequest;
use super::attachment::Attachment;
use super::change::Change;
use super::state::{Manager, Subnet};
use super::world::Shared;
use crate::{Fabric, PortKey};

/// A simulated subnet. Its clones and attachments share it, and see each change at once.
///
/// A node or port that it does not have gives an error of the kind [`ErrorKind::NotFound`].
///
/// ```
/// use ibnetdisc::sim::{Shape, Simulator};
/// use ibnetdisc::{Discovery, ibmad::Client};
///
/// let sim = Simulator::new(&Shape::fat_tree(16).radix(8).build()?);
/// let mut client = Client::new(sim.attach_origin()?);
/// assert_eq!(client.run(Discovery::new())?.cas().count(), 16);
///
/// sim.perform("power-off node-7")?;
/// assert_eq!(client.run(Discovery::new())?.cas().count(), 15);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Simulator(pub(super) Shared);

impl Simulator {
    /// Makes a device of each node of `fabric`.
    pub fn new(fabric: &Fabric) -> Self {
        Self(Shared::new(Subnet::new(fabric)))
    }

    /// A transport that sends from `port`. On a switch it sends from port 0.
    pub fn attach(&self, port: PortKey) -> Result<Attachment, Error> {
        let world = self.0.lock();
        Ok(Attachment::new(
            self.0.clone(),
            world.subnet.end_port(world.subnet.find_port(port)?),
            world.instant(),
        ))
    }

    /// A transport that sends from the fabric's origin or, if it has none, its first linked node.
    pub fn attach_origin(&self) -> Result<Attachment, Error> {
        let empty = || Error::new(ErrorKind::NotFound, "the simulated fabric has no ports");
        let world = self.0.lock();
        Ok(Attachment::new(self.0.clone(), world.subnet.origin.ok_or_else(empty)?, world.instant()))
    }

    /// Changes the subnet now.
    pub fn apply(&self, change: Change) -> Result<(), Error> {
        self.apply_after(Duration::ZERO, change)
    }

    /// Changes the subnet once `delay` has passed in it, even in the middle of an operation.
    ///
    /// The subnet's time passes while an attachment waits, and by [`Self::advance`]. A change that
    /// makes no sense by then, such as a second cut of one cable, is left out.
    pub fn apply_after(&self, delay: Duration, change: Change) -> Result<(), Error> {
        self.0.lock().apply(delay, change)
    }

    /// Makes a change that is given in words, such as `cut leaf-2 3` or `after 2s revive gpu-1`.
    ///
    /// | Words | Change |
    /// |---|---|
    /// | `cut NODE PORT`, `restore NODE PORT`, `restore` | [`Cut`](Change::Cut), [`Restore`](Change::Restore), [`RestoreAll`](Change::RestoreAll) |
    /// | `degrade NODE PORT 2xHDR` | [`Degrade`](Change::Degrade) |
    /// | `power-off NODE`, `power-on NODE` | [`PowerOff`](Change::PowerOff), [`PowerOn`](Change::PowerOn) |
    /// | `silence NODE`, `slow NODE 400ms`, `revive NODE` | [`Silence`](Change::Silence), [`Slow`](Change::Slow), [`Revive`](Change::Revive) |
    /// | `set NODE PORT COUNTER VALUE` | [`SetCounter`](Change::SetCounter) |
    /// | `grow NODE PORT COUNTER PER_SECOND` | [`Grow`](Change::Grow) |
    /// | `traffic NODE PORT GBPS`, `congest NODE PORT GBPS` | [`Traffic`](Change::Traffic), [`Congest`](Change::Congest) |
    /// | `tick NODE 31` | [`Tick`](Change::Tick) |
    /// | `move-lid NODE PORT LID`, `swap-lids NODE PORT and NODE PORT` | [`MoveLid`](Change::MoveLid), [`SwapLids`](Change::SwapLids) |
    /// | `protect NODE KEY LEVEL` | [`Protect`](Change::Protect) |
    /// | `lease NODE 60s`, `enforce NODE off` | [`Lease`](Change::Lease), [`Enforce`](Change::Enforce) |
    /// | `join NODE 0x8010`, `leave NODE 0x10` | [`Join`](Change::Join), [`Leave`](Change::Leave) |
    /// | `lid-routed-smps on`, or `off` | [`LidRoutedSmps`](Change::LidRoutedSmps) |
    /// | `bit-errors NODE PORT 1e-12`, `light NODE PORT -14dBm`, `heat NODE PORT CELSIUS` | [`BitErrors`](Change::BitErrors), [`Light`](Change::Light), [`Heat`](Change::Heat) |
    /// | `error-rates NODE PORT 4e-9 5e-17 0`, `unhealthy NODE PORT CODE` | [`ErrorRates`](Change::ErrorRates), [`Unhealthy`](Change::Unhealthy) |
    /// | `chip-heat NODE CELSIUS`, `fan NODE NUMBER RPM`, `supply NODE NUMBER off` | [`ChipHeat`](Change::ChipHeat), [`Fan`](Change::Fan), [`Supply`](Change::Supply) |
    /// | `adaptive-routing NODE off` | [`AdaptiveRouting`](Change::AdaptiveRouting) |
    /// | `firmware NODE 28.39.1002`, `registers NODE off`, `vendor-key NODE KEY` | [`Firmware`](Change::Firmware), [`Registers`](Change::Registers), [`VendorKey`](Change::VendorKey) |
    ///
    /// A node is any word that a [`Directory`](crate::names::Directory) takes, and a port may also
    /// be written `leaf-1/28`. What happens to a whole node, such as `power-off`, also takes a host
    /// with all its adapters, a chassis with all its chips, or a host list.
    pub fn perform(&self, words: &str) -> Result<(), Error> {
        self.0.lock().perform(words)
    }

    /// Dismisses the built-in manager, and leaves the subnet as it is when it is switched on.
    ///
    /// Links are in Init, no port has a LID or a key, and switches forward nothing. From then on
    /// packets follow the tables that a manager of yours sets.
    pub fn unconfigure(&self) {
        self.0.lock().subnet.unconfigure();
    }

    /// Lets `time` pass in the subnet: counters grow, and changes fall due.
    ///
    /// The clock of an [`Attachment`] follows whenever it has no request open.
    pub fn advance(&self, time: Duration) {
        let mut world = self.0.lock();
        let then = world.subnet.now.saturating_add(time);
        world.advance_to(then);
    }

    /// Chooses which counters a node has, and whether it can sum its ports.
    pub fn set_performance_capabilities(
        &self,
        node: Guid,
        capabilities: Capabilities,
    ) -> Result<(), Error> {
        self.0.lock().subnet.node_mut(node).map(|node| node.performance = capabilities)
    }

    /// Fixes the port by which a switch forwards a unicast LID, or with `None` leaves it no route.
    pub fn set_route(
        &self,
        switch: Guid,
        lid: Lid,
        port: impl Into<Option<u8>>,
    ) -> Result<(), Error> {
        let subnet = &mut self.0.lock().subnet;
        let node = subnet.find_node(switch)?;
        if !subnet.is_switch(node) || !lid.is_unicast() {
            let message = format!("{switch} has no forwarding entry for LID {lid}");
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        subnet.fixed_routes.insert((lid, node), port.into());
        Ok(())
    }

    /// Replaces the subnet managers, each given as its port, its state and a priority up to 15.
    ///
    /// All ports name the first master. With no master, they go on naming the last one.
    pub fn set_subnet_managers(
        &self,
        managers: impl IntoIterator<Item = (PortKey, SmState, u8)>,
    ) -> Result<(), Error> {
        let wanted: Vec<_> = managers.into_iter().collect();
        let subnet = &mut self.0.lock().subnet;
        let managers = wanted.into_iter().map(|(port, state, priority)| {
            let port = subnet.end_port(subnet.find_port(port)?);
            Ok(Manager { port, state, priority: priority.min(15) })
        });
        let managers = managers.collect::<Result<_, Error>>()?;
        subnet.set_managers(managers);
        Ok(())
    }

    /// Lets `agent` answer a vendor class, 0x09 to 0x0f or 0x30 to 0x4f, on every node.
    ///
    /// It takes the place of any built-in agent of that class.
    /// It returns the status of its reply, or `None` to give none. It is asked only if the request
    /// arrives at a node that is awake, and must not call this simulator, which is locked meanwhile.
    pub fn set_agent(
        &self,
        class: Class,
        agent: impl FnMut(&mut VendorRequest<'_>) -> Option<Status> + Send + 'static,
    ) -> Result<(), Error> {
        if !class.is_vendor() {
            return Err(Error::new(
                ErrorKind::InvalidRequest,
                format!("{class} is no vendor class"),
            ));
        }
        self.0.lock().vendors.insert(class, Box::new(agent));
        Ok(())
    }
}

impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulator")
            .field("nodes", &self.0.lock().subnet.nodes.len())
            .finish_non_exhaustive()
    }
}

use super::SubnetAgent;
use crate::op::{Batch, Get};
use crate::wire::cc::{
    CcHeader, CongestionControlTable, CongestionControlTableEntry, SwitchPortCongestionSetting,
    SwitchPortCongestionSettingElement as PortSetting,
};
use crate::wire::{Address, Class, ClassPortInfo, Key, Layout};
use crate::{Error, ErrorKind, Operation};

const PORTS_PER_BLOCK: u8 = 32;
const DELAYS_PER_BLOCK: u16 = 64;

/// The congestion control agent of one node: the settings that span several blocks.
///
/// Each other attribute of [`wire::cc`](crate::wire::cc) is one request, its own `get` or `set`.
/// An agent passes over a request with a wrong key in silence, so that shows as a timeout.
///
/// ```no_run
/// use ibmad::agent::CongestionAgent;
/// use ibmad::types::Lid;
/// use ibmad::wire::Key;
///
/// # fn example(client: &mut ibmad::Client) -> Result<(), ibmad::Error> {
/// let switch = CongestionAgent::new(Lid::new(3), Key::default());
/// let mut setting = client.run(switch.port(7))?;
/// setting.set_valid(true);
/// setting.set_threshold(15)?;
/// client.run(switch.set_port(7, setting))?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CongestionAgent {
    address: Address,
    key: Key,
}

impl CongestionAgent {
    /// The agent at `address`, which is shown this CC_Key.
    pub fn new(address: impl Into<Address>, key: Key) -> Self {
        Self { address: address.into(), key }
    }

    /// What the agent supports.
    pub fn class_port_info(self) -> Get<ClassPortInfo> {
        let mut request = ClassPortInfo::request_for(Class::CONGESTION, self.address);
        if let Ok(header) = CcHeader::from_bytes_mut(request.mad_mut()) {
            header.set_cc_key(self.key);
        }
        Get::from_request(request)
    }

    /// The setting of each port of a switch, from port 0.
    pub fn ports(self) -> impl Operation<Output = Vec<PortSetting>, Error = Error> {
        self.switch().and_then(move |switch| {
            let last = switch.node.num_ports();
            let blocks = (0..=last).step_by(PORTS_PER_BLOCK.into()).map(|port| self.block(port));
            Ok(Batch::new(blocks).all().map(move |blocks| {
                let settings = blocks.iter().flat_map(SwitchPortCongestionSetting::entries);
                settings.take(usize::from(last) + 1).copied().collect()
            }))
        })
    }

    /// The setting of one port of a switch.
    pub fn port(self, port: u8) -> impl Operation<Output = PortSetting, Error = Error> {
        self.checked_block(port).map(move |block| block.entries()[place(port)])
    }

    /// Changes one port of a switch, and gives what the switch holds for it afterwards. The ports
    /// that share its block are written back as they were read.
    pub fn set_port(
        self,
        port: u8,
        setting: PortSetting,
    ) -> impl Operation<Output = PortSetting, Error = Error> {
        let set = self.checked_block(port).and_then(move |mut block| {
            block.entries_mut()[place(port)] = setting;
            Ok(block.set(self.address, port / PORTS_PER_BLOCK, self.key))
        });
        set.map(move |block| block.entries()[place(port)])
    }

    /// The delays of an adapter, up to its CCTI_Limit. With a limit of 0 it has none.
    pub fn control_table(
        self,
    ) -> impl Operation<Output = Vec<CongestionControlTableEntry>, Error = Error> {
        let get = move |block| CongestionControlTable::get(self.address, block, self.key);
        get(0).and_then(move |first| {
            let limit = first.ccti_limit();
            let last = u8::try_from(limit / DELAYS_PER_BLOCK).map_err(|_| {
                let message = format!("{} has an impossible CCTI_Limit of {limit}", self.address);
                Error::new(ErrorKind::InvalidReply, message)
            })?;
            let count = if limit == 0 { 0 } else { usize::from(limit) + 1 };
            Ok(Batch::new((1..=last).map(get)).all().map(move |others| {
                let blocks = [&first].into_iter().chain(&others);
                blocks.flat_map(CongestionControlTable::entries).take(count).copied().collect()
            }))
        })
    }

    fn switch(self) -> impl Operation<Output = SubnetAgent, Error = Error> {
        SubnetAgent::get(self.address).try_map(move |node| {
            if !node.is_switch() {
                let message = format!("{} is not a switch", self.address);
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            Ok(node)
        })
    }

    fn block(self, port: u8) -> Get<SwitchPortCongestionSetting> {
        SwitchPortCongestionSetting::get(self.address, port / PORTS_PER_BLOCK, self.key)
    }

    fn checked_block(
        self,
        port: u8,
    ) -> impl Operation<Output = SwitchPortCongestionSetting, Error = Error> {
        self.switch().and_then(move |switch| Ok(switch.having(port, self.block(port))))
    }
}

fn place(port: u8) -> usize {
    (port % PORTS_PER_BLOCK).into()
}

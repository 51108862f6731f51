code! {
    /// A management class.
    #[doc(alias = "umad_class_str")]
    pub struct Class(u8) {
        /// Subnet management, routed by LID.
        SUBNET = 0x01, "Subn";
        /// Subnet management, by directed route.
        SUBNET_DIRECTED = 0x81, "SubnDirected";
        /// Subnet administration.
        SUBNET_ADMIN = 0x03, "SubnAdm";
        /// Performance management.
        PERFORMANCE = 0x04, "Perf";
        /// Baseboard management.
        BASEBOARD = 0x05, "BM";
        /// Device management.
        DEVICE = 0x06, "DevMgt";
        /// Communication management.
        COMMUNICATION = 0x07, "ComMgt";
        /// SNMP tunnelling.
        SNMP = 0x08, "SNMP";
        /// Congestion control.
        CONGESTION = 0x21, "CC";
    }
}

impl Class {
    /// The vendor class of Mellanox and NVIDIA. Others may use the number, so it prints as one.
    pub const MELLANOX: Self = Self(0x0a);

    /// Whether MADs of this class are SMPs, which travel on QP 0 without flow control.
    pub const fn is_smp(self) -> bool {
        matches!(self, Self::SUBNET | Self::SUBNET_DIRECTED)
    }

    /// Whether vendors define what this class means: 0x09 to 0x0f, and 0x30 to 0x4f.
    pub const fn is_vendor(self) -> bool {
        matches!(self.0, 0x09..=0x0f) || self.has_oui()
    }

    /// Whether this is a vendor class whose header carries an OUI.
    #[doc(alias = "mad_is_vendor_range2")]
    pub const fn has_oui(self) -> bool {
        matches!(self.0, 0x30..=0x4f)
    }

    /// Whether a message of this class may span several MADs.
    pub const fn has_rmpp(self) -> bool {
        matches!(self.0, 0x03 | 0x06 | 0x10 | 0x12 | 0x30..=0x4f)
    }

    /// The version of the class that InfiniBand devices speak.
    pub const fn version(self) -> u8 {
        match self {
            Self::SUBNET_ADMIN | Self::COMMUNICATION | Self::CONGESTION => 2,
            _ => 1,
        }
    }

    /// Where the headers end and the attribute starts.
    pub const fn data_offset(self) -> usize {
        match self.0 {
            0x01 | 0x81 | 0x04 | 0x05 | 0x06 | 0x08 | 0x10 | 0x12 | 0x21 => 64,
            0x03 => 56,
            0x30..=0x4f => 40,
            _ => 24,
        }
    }
}

code! {
    /// What a MAD asks for. Whether it is a response is a separate bit of the header.
    #[doc(alias = "umad_method_str")]
    pub struct Method(u8) {
        /// Reads an attribute. With the response bit, it answers a Get or a Set.
        GET = 0x01, "Get";
        /// Writes an attribute.
        SET = 0x02, "Set";
        /// A message that is not answered.
        SEND = 0x03, "Send";
        /// An event, from an agent to its manager.
        TRAP = 0x05, "Trap";
        /// An event, forwarded to a subscriber.
        REPORT = 0x06, "Report";
        /// Stops a trap from being repeated.
        TRAP_REPRESS = 0x07, "TrapRepress";
        /// Reads all matching records.
        GET_TABLE = 0x12, "GetTable";
        /// Reads the hops of a path.
        GET_TRACE_TABLE = 0x13, "GetTraceTable";
        /// Reads paths between several ports.
        GET_MULTI = 0x14, "GetMulti";
        /// Removes a record.
        DELETE = 0x15, "Delete";
    }
}

impl Method {
    /// Whether a request with this method changes nothing, and so is safe to repeat.
    pub const fn is_read_only(self) -> bool {
        matches!(self, Self::GET | Self::GET_TABLE | Self::GET_TRACE_TABLE | Self::GET_MULTI)
    }
}

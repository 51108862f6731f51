code! {
    /// The largest payload of a packet. It prints as a number of bytes.
    pub struct Mtu(u8) {
        /// 256 bytes.
        B256 = 1, "256";
        /// 512 bytes.
        B512 = 2, "512";
        /// 1024 bytes.
        B1024 = 3, "1024";
        /// 2048 bytes.
        B2048 = 4, "2048";
        /// 4096 bytes.
        B4096 = 5, "4096";
    }
}

impl Mtu {
    /// The size, if the code is a known one.
    pub const fn bytes(self) -> Option<u16> {
        match self.0 {
            1..=5 => Some(128 << self.0),
            _ => None,
        }
    }
}

super::bits::number!(Mtu: u8, Mtu::new, Mtu::get;);

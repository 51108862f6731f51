//! Saved fabrics and the files beside them.

mod damage;
mod dialects;
mod files;
pub(crate) mod keys;
mod large;
mod listings;
mod problems;
mod random;
mod round_trip;
mod saving;
mod text;

use ibnetdisc::Fabric;
use ibnetdisc::format::{FormatError, Reader, topology};

/// What rdma-core prints for a switch, a dual-port host and a router.
const SAMPLE: &str = "\
# Initiated from node 0002c90300100010 port 0002c90300100011

vendid=0x2c9
devid=0xd2f0
sysimgguid=0x2c90300a00010
switchguid=0x2c90300a00010(2c90300a00010)
Switch\t41 \"S-0002c90300a00010\"\t\t# \"leaf #1 \" enhanced port 0 lid 10 lmc 0
[1]\t\"H-0002c90300100010\"[1](2c90300100011) \t\t# \"node-1 mlx5_0\" lid 4 4xHDR
[2]\t\"H-0002c90300100010\"[2](2c90300100012) \t\t# \"node-1 mlx5_0\" lid 65535 2xFDR10
[21]\t\"R-0002c90300b00010\"[1](2c90300b00011) \t\t# \"gateway\" lid 7 12xXDR
[39]\t\"S-0002c90300a00010\"[40]\t\t# \"leaf #1 \" lid 10 4xEDR
[40]\t\"S-0002c90300a00010\"[39]\t\t# \"leaf #1 \" lid 10 4xEDR

vendid=0x2c9
devid=0x101b
sysimgguid=0x2c90300a00010
caguid=0x2c90300100010
Ca\t2 \"H-0002c90300100010\"\t\t# \"node-1 mlx5_0\"
[1](2c90300100011) \t\"S-0002c90300a00010\"[1]\t\t# lid 4 lmc 1 \"leaf #1 \" lid 10 4xHDR
[2](2c90300100012) \t\"S-0002c90300a00010\"[2]\t\t# lid 65535 lmc 0 \"leaf #1 \" lid 10 2xFDR10

vendid=0x2c9
devid=0xc839
rtguid=0x2c90300b00010
Rt\t1 \"R-0002c90300b00010\"\t\t# \"gateway\"
[1](2c90300b00011) \t\"S-0002c90300a00010\"[21]\t\t# lid 7 lmc 0 \"leaf #1 \" lid 10 12xXDR
";

fn read(bytes: impl AsRef<[u8]>) -> Result<Fabric, FormatError> {
    Reader::new().read(bytes.as_ref())
}

fn written<E: std::fmt::Debug>(write: impl FnOnce(&mut Vec<u8>) -> Result<(), E>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

fn text_of(fabric: &Fabric) -> String {
    String::from_utf8(written(|out| topology::Writer::new().write(fabric, out))).unwrap()
}

//! A cabling plan by name, as people write it before any GUID is known.
//!
//! A [`Checkup`](crate::health::Checkup::plan) compares it with a fabric, and its report gives the
//! [work](crate::health::Report::work_list) that makes the two agree.
//!
//! ```
//! use ibnetdisc::format::Reader;
//! use ibnetdisc::health::Checkup;
//! use ibnetdisc::plan::Plan;
//!
//! let found = "Switch 40 \"MF0;leaf-1:MQM8700/U1\"\n[8] \"gpu-1 mlx5_0\"[1]\nCa 1 \"gpu-1 mlx5_0\"";
//! let fabric = Reader::new().assign_guids(true).read(found.as_bytes())?;
//! let plan = Plan::parse("MQM8700 Leaf-1\n  P7 -> HCA gpu-1 mlx5_0/P1")?;
//!
//! let work = Checkup::new(&fabric).plan(&plan).run().work_list();
//! let [task] = work.tasks() else { panic!() };
//! assert_eq!((task.present()[0].port(), task.wanted()[0].port()), (Some(8), Some(7)));
//! assert_eq!(task.row().unwrap().line(), 2);
//! # Ok::<(), ibnetdisc::format::Error>(())
//! ```
//!
//! | Format | A cable |
//! |---|---|
//! | CSV, with the feature `csv`; UFM's NDT files are such | `leaf-1,Port 7,gpu-1,mlx5_0` under `StartDevice,StartPort,EndDevice,EndPort` |
//! | ibdiagnet's `.topo` | `P7 -4x-50G-> HCA gpu-1 P1` under `MQM8700 leaf-1` |
//! | [Topology text](crate::format::topology) without GUIDs | `[7] "gpu-1 mlx5_0"[1]` under `Switch 40 "leaf-1"` |

mod bind;
pub(crate) mod compare;
mod end;
mod guids;
mod ibdiagnet;
mod read;
mod row;
#[cfg(feature = "csv")]
pub(crate) mod sheet;

use foldhash::HashMap;

pub(crate) use end::End;
pub use guids::Difference;
pub use read::Expected;
pub use row::Row;
#[cfg(feature = "csv")]
pub use sheet::write_csv;

use crate::format::{Error, ErrorKind};
use crate::types::{LinkSpeed, LinkWidth};
use end::Label;
use row::Origin;

const MAX_CABLES: usize = 1_000_000;

/// Cables by the names of their ends. It may cover only part of a fabric.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    cables: Vec<Cable>,
    /// The cable and its side for each port, as the plan spells it.
    ports: HashMap<(String, Label), (usize, usize)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Cable {
    pub(crate) ends: [End; 2],
    pub(crate) width: Option<LinkWidth>,
    pub(crate) speed: Option<LinkSpeed>,
    pub(crate) origin: Origin,
}

impl Plan {
    /// A plan with no cables.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the cables of another plan. It is an error if the two give one port different cables.
    pub fn join(mut self, other: Self) -> Result<Self, Error> {
        if self.is_empty() {
            return Ok(other);
        }
        other.cables.into_iter().try_for_each(|cable| self.add(cable))?;
        Ok(self)
    }

    /// The number of cables. One that is listed from both its ends counts once.
    pub fn len(&self) -> usize {
        self.cables.len()
    }

    /// Whether it has no cables.
    pub fn is_empty(&self) -> bool {
        self.cables.is_empty()
    }

    fn add(&mut self, cable: Cable) -> Result<(), Error> {
        let ports = cable.ends.each_ref().map(End::identity);
        for side in 0..2 {
            let Some(&(index, known_side)) = self.ports.get(&ports[side]) else { continue };
            let (near, far) = (&cable.ends[side], &cable.ends[1 - side]);
            let known = &mut self.cables[index];
            let other = &known.ends[1 - known_side];
            if other.identity() == ports[1 - side] {
                known.width = known.width.or(cable.width);
                known.speed = known.speed.or(cable.speed);
                return Ok(());
            } else if !other.may_be(far) {
                return Err(cable.origin.blame(Error::invalid(clash(near, far, other, known))));
            }
        }
        if self.cables.len() >= MAX_CABLES {
            let cause = format!("the plan is over the limit of {MAX_CABLES} cables");
            return Err(cable.origin.blame(Error::new(ErrorKind::TooLarge, cause)));
        }
        for (side, port) in ports.into_iter().enumerate() {
            self.ports.entry(port).or_insert((self.cables.len(), side));
        }
        self.cables.push(cable);
        Ok(())
    }
}

/// Says that `near` is to lead to `far`, and by the `known` cable to `other`.
fn clash(near: &End, far: &End, other: &End, known: &Cable) -> String {
    let row = known.origin.row();
    format!("{near} is planned for two cables: to {far} here, and to {other} at {row}")
}

//! What schedulers need to know of a structure: which hosts are close to each other.

mod groups;
mod homes;
mod kubernetes;
mod slurm;

pub use groups::{GroupId, Groups};
pub use kubernetes::KubernetesLabels;
pub use slurm::SlurmTopology;

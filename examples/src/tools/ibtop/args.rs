//! The flags of `ibtop`.

use std::time::Duration;

use super::table::{Group, Order};
use crate::flags::{Common, Judging, Watch, seconds};

/// Show the busiest links of the fabric, and what happens to it, as it goes on
#[derive(Debug, clap::Parser)]
#[command(name = "ibtop")]
// The host list may follow the file.
#[command(mut_arg("expect", |arg| arg.num_args(1)))]
pub struct Args {
    /// Show only these hosts, as in gpu[09-24],login1: their links, and the switches they hang on
    #[arg(value_name = "HOSTS")]
    pub hosts: Vec<String>,
    /// Give a row to each of these
    #[arg(long, value_name = "WHAT", value_enum, ignore_case = true, default_value = "link")]
    pub by: Group,
    /// Put the rows in this order, the highest first
    #[arg(long, value_name = "ORDER", value_enum, ignore_case = true, default_value = "load")]
    pub sort: Order,
    /// Sweep the counters this often
    #[arg(long, value_name = "SECONDS", default_value = "3", value_parser = seconds)]
    pub interval: Duration,
    /// Print one table after the other, as into a pipe
    #[arg(short, long)]
    pub batch: bool,
    /// Exit after so many tables; it implies --batch
    #[arg(short = 'n', long, value_name = "COUNT", value_parser = clap::value_parser!(u64).range(1..))]
    pub count: Option<u64>,
    /// Print so many rows of each table in a batch, or all for 0
    #[arg(long, value_name = "COUNT", default_value = "20")]
    pub rows: usize,
    /// What is remembered, and how it is heard.
    #[command(flatten)]
    pub watch: Watch,
    /// How the fabric is read and judged.
    #[command(flatten)]
    pub judging: Judging,
    /// The flags of every tool.
    #[command(flatten)]
    pub common: Common,
}

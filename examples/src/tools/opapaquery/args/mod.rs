//! The flags of `opapaquery`.

mod connect;
mod date;
mod words;

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::ensure;
use clap::ArgAction;
use ibmad::opa::{
    Condition, Focus, Frozen, Image, ImageId, Lid, LinkFilter, Name, NodeFilter, Operator, Reading,
    Window,
};
use ibmad::types::{Guid, Text};
pub use words::Output;
use words::{integer, nonzero};

use crate::app::{self, Verbosity};

const CONNECTION: &str = "Connection";
const IMAGE: &str = "Choosing an image";
const FOCUS: &str = "Focus ports";

/// Query the performance manager of an Omni-Path fabric
#[derive(Debug, clap::Parser)]
#[command(name = "opapaquery", disable_help_flag = true, disable_version_flag = true)]
#[command(mut_arg("debug", |arg| arg.short(None)), after_help = date::HELP)]
pub struct Args {
    /// What to ask for, or to do
    #[arg(short, long, value_name = "TYPE", default_value = "groupList", ignore_case = true)]
    pub output: Output,
    /// The group of ports
    #[arg(short, long = "groupName", value_name = "NAME", value_parser = words::name)]
    group: Option<Name>,
    /// The virtual fabric
    #[arg(short = 'V', long = "vfName", value_name = "NAME", value_parser = words::name)]
    vf: Option<Name>,
    /// The LID of the node
    #[arg(short, long, value_parser = nonzero::<u32>)]
    lid: Option<u32>,
    /// The port of the node; for groupLinkInfo, 255 means all
    #[arg(short = 'P', long = "portNumber", value_name = "NUMBER", value_parser = integer::<u8>)]
    node_port: Option<u8>,
    /// The GUID of the node
    #[arg(short = 'G', long = "nodeGuid", value_parser = nonzero::<u64>)]
    guid: Option<u64>,
    /// The description of the node
    #[arg(short = 'D', long = "nodeDesc", value_name = "TEXT", value_parser = words::description)]
    description: Option<Name>,
    /// 1 for the growth over one sweep, 0 for totals
    #[arg(short, long, value_name = "0|1", value_parser = integer::<u32>)]
    delta: Option<u32>,
    /// Read the totals that users can clear
    #[arg(short = 'U', long = "userCntrs")]
    user_counters: bool,
    /// The counters to clear, from bit 31 down
    #[arg(short, long, value_name = "MASK", value_parser = integer::<u32>)]
    select: Option<u32>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,

    /// The number of the image; 0 is the latest
    #[arg(short = 'n', long = "imgNum", value_name = "NUMBER", help_heading = IMAGE)]
    #[arg(value_parser = integer::<u64>)]
    image_number: Option<u64>,
    /// So many sweeps later, or earlier if negative
    #[arg(short = 'O', long = "imgOff", value_name = "SWEEPS", help_heading = IMAGE)]
    #[arg(value_parser = integer::<i32>, allow_hyphen_values = true)]
    image_offset: Option<i32>,
    /// The image at this time
    #[arg(short = 'y', long = "imgTime", value_name = "TIME", help_heading = IMAGE)]
    #[arg(value_parser = date::parse)]
    image_time: Option<SystemTime>,
    /// Show the growth of counters since this time
    #[arg(short = 'j', long, value_name = "TIME", value_parser = date::parse, help_heading = IMAGE)]
    begin: Option<SystemTime>,
    /// Show counters as of this time
    #[arg(short = 'q', long, value_name = "TIME", value_parser = date::parse, help_heading = IMAGE)]
    end: Option<SystemTime>,
    /// The number of the image to move a freeze to
    #[arg(short = 'm', long = "moveImgNum", value_name = "NUMBER", help_heading = IMAGE)]
    #[arg(value_parser = integer::<u64>)]
    move_number: Option<u64>,
    /// The offset of the image to move a freeze to
    #[arg(short = 'M', long = "moveImgOff", value_name = "SWEEPS", help_heading = IMAGE)]
    #[arg(value_parser = integer::<i32>, allow_hyphen_values = true)]
    move_offset: Option<i32>,

    /// What to sort by
    #[arg(short, long, value_parser = words::focus(), ignore_case = true, help_heading = FOCUS)]
    pub focus: Option<Focus>,
    /// The first entry of the list, usually 0
    #[arg(short = 'S', long, value_name = "INDEX", help_heading = FOCUS)]
    #[arg(value_parser = words::count, allow_hyphen_values = true)]
    pub start: Option<u32>,
    /// How many entries to list
    #[arg(short, long, value_name = "COUNT", help_heading = FOCUS)]
    #[arg(value_parser = words::count, allow_hyphen_values = true)]
    pub range: Option<u32>,
    /// Instead of -f, up to 8 tests such as utilization:GE:500; the others are GT, LE and LT
    #[arg(short = 'Q', long = "tuple", value_name = "FOCUS:TEST:LIMIT", help_heading = FOCUS)]
    #[arg(value_parser = words::condition)]
    pub conditions: Vec<Condition>,
    /// How several tuples combine
    #[arg(short = 'Z', long, value_parser = words::operator(), help_heading = FOCUS)]
    #[arg(ignore_case = true)]
    pub operator: Option<Operator>,

    /// Ask in band through this adapter, counted from 1; 0 means any
    #[arg(short, long, value_name = "NUMBER", value_parser = integer::<u8>)]
    #[arg(overrides_with_all = ["oob", "esm", "tls_file"], help_heading = CONNECTION)]
    hfi: Option<u8>,
    /// Ask the Fabric Executive on this host
    #[arg(short = 'b', long, value_name = "HOST", help_heading = CONNECTION)]
    oob: Option<String>,
    /// In band, the local port [default: the first active]; else the TCP port [default: 3245]
    #[arg(short, long, value_parser = integer::<u16>, help_heading = CONNECTION)]
    port: Option<u16>,
    /// Read TLS settings from this file, and stop if they ask for TLS
    #[arg(short = 'T', long = "ssl-params", value_name = "FILE", help_heading = CONNECTION)]
    tls_file: Option<PathBuf>,
    /// The Fabric Executive runs on a switch; this only implies out of band
    #[arg(short = 'E', long = "feEsm", help_heading = CONNECTION)]
    esm: bool,
    /// Accepted and unused
    #[arg(short = 'x', long, value_name = "GID", help_heading = CONNECTION)]
    source_gid: Option<String>,
    /// Wait so many milliseconds for each reply [default: 1000]
    #[arg(long, value_name = "MS", value_parser = integer::<u32>, help_heading = CONNECTION)]
    timeout: Option<u32>,

    /// How much goes to standard error.
    #[command(flatten)]
    pub verbosity: Verbosity,
    /// Print help
    #[arg(long, action = ArgAction::Help)]
    help: Option<bool>,
    /// Print version
    #[arg(long, action = ArgAction::Version)]
    version: Option<bool>,
}

impl Args {
    /// Refuses flags that are missing or clash, and warns of those that have no effect.
    ///
    /// The other methods put a zero where a flag is missing, which this makes harmless.
    pub fn check(&self) -> anyhow::Result<()> {
        let (given, output) = (self.given(), self.output);
        let (required, optional) = output.flags();
        for choice in required.split_whitespace() {
            let flags = choice.chars().map(|flag| format!("-{flag}")).collect::<Vec<_>>();
            ensure!(choice.contains(&given[..]), "-o {output} needs {}", flags.join(" or "));
        }
        let has_both = self.focus.is_some() && !self.conditions.is_empty();
        ensure!(!(has_both && output == Output::FocusPorts), "give -f or -Q, not both");
        ensure!(self.conditions.len() <= Condition::MAX, "give at most 8 tuples with -Q");
        let is_joined = self.conditions.len() < 2 || self.operator.is_some();
        ensure!(is_joined || output != Output::FocusPorts, "several tuples need -Z and, or -Z or");
        ensure!(self.delta <= Some(1), "-d takes 0 or 1");
        let is_historic = self.delta == Some(1) || self.image_offset.is_some();
        ensure!(!(self.user_counters && is_historic), "-U goes with neither -d 1 nor -O");
        let is_ordered = self.begin.zip(self.end).is_none_or(|(begin, end)| begin < end);
        ensure!(is_ordered, "the time of -j must be before that of -q");

        for flag in given.iter().filter(|&&flag| !required.contains(flag)) {
            if !optional.contains(*flag) {
                app::warn(format_args!("-o {output} ignores -{flag}"));
            }
        }
        if output == Output::GroupLinkInfo && self.node_port.is_some() && self.lid.is_none() {
            app::warn("the manager ignores -P without -l");
        }
        Ok(())
    }

    fn given(&self) -> Vec<char> {
        let flags = [
            ('g', self.group.is_some()),
            ('V', self.vf.is_some()),
            ('l', self.lid.is_some()),
            ('P', self.node_port.is_some()),
            ('G', self.guid.is_some()),
            ('D', self.description.is_some()),
            ('d', self.delta.is_some()),
            ('U', self.user_counters),
            ('s', self.select.is_some()),
            ('n', self.image_number.is_some()),
            ('O', self.image_offset.is_some()),
            ('y', self.image_time.is_some()),
            ('j', self.begin.is_some()),
            ('q', self.end.is_some()),
            ('m', self.move_number.is_some()),
            ('M', self.move_offset.is_some()),
            ('f', self.focus.is_some()),
            ('S', self.start.is_some()),
            ('r', self.range.is_some()),
            ('Q', !self.conditions.is_empty()),
            ('Z', self.operator.is_some()),
        ];
        flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag)).collect()
    }

    /// The group or the virtual fabric, whichever the output is about.
    pub fn name(&self) -> Text<'_> {
        let name = if self.output.is_about_vfs() { &self.vf } else { &self.group };
        name.as_ref().map(Name::text).unwrap_or_default()
    }

    /// `-l` and `-P`.
    pub fn target(&self) -> (Lid, u8) {
        (Lid::new(self.lid.unwrap_or(0)), self.node_port.unwrap_or(0))
    }

    /// `-s`.
    pub fn mask(&self) -> u32 {
        self.select.unwrap_or(0)
    }

    /// `-l`, `-G` and `-D`.
    pub fn node_filter(&self) -> NodeFilter {
        NodeFilter::default()
            .lid(self.lid.map(Lid::new))
            .guid(self.guid.map(Guid::new))
            .description(self.description)
    }

    /// `-l` and `-P`.
    pub fn link_filter(&self) -> LinkFilter {
        let (lid, port) = self.target();
        LinkFilter::port(lid, port)
    }

    /// `-S` and `-r`.
    pub fn window(&self) -> Window {
        Window::first(self.range.unwrap_or(0)).starting_at(self.start.unwrap_or(0))
    }

    /// `-d` and `-U`. Over an interval, a virtual fabric's counters are always totals.
    pub fn reading(&self) -> Reading {
        match self {
            Self { output: Output::VfPortCounters, begin: Some(_), .. } => Reading::Total,
            Self { user_counters: true, .. } => Reading::User,
            Self { delta: Some(1), .. } => Reading::Delta,
            _ => Reading::Total,
        }
    }

    /// `-n` and `-O`, or a time. Counters take theirs from `-q`, the rest from `-y`.
    pub fn image(&self) -> Image {
        let is_counters = matches!(self.output, Output::PortCounters | Output::VfPortCounters);
        let time = if is_counters { self.end } else { self.image_time };
        let image = time.map_or(Image::number(self.image_number.unwrap_or(0)), Image::at);
        image.offset(self.image_offset.unwrap_or(0))
    }

    /// The images at `-j` and at `-q`, which is now unless it is given.
    pub fn interval(&self) -> Option<(Image, Image)> {
        Some((Image::at(self.begin?), self.end.map_or(Image::LIVE, Image::at)))
    }

    /// The image that an earlier run froze.
    pub fn frozen(&self) -> Frozen {
        let mut id = ImageId::default();
        id.set_number(self.image_number.unwrap_or(0));
        id.set_offset(self.image_offset.unwrap_or(0));
        Frozen::adopt(id)
    }

    /// `-m` and `-M`.
    pub fn move_target(&self) -> Image {
        Image::number(self.move_number.unwrap_or(0)).offset(self.move_offset.unwrap_or(0))
    }
}

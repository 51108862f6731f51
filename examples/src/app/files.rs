//! The files that a run reads and writes. No output may replace an input, or another output.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command};

/// The site's defaults for the shared flags.
pub const SITE_CONF: &str = "/etc/infiniband-diags/ibdiag.conf";
/// The site's names for its nodes.
pub const SITE_NAME_MAP: &str = "/etc/rdma/ib-node-name-map";
/// The site's thresholds for error counters.
pub const SITE_THRESHOLDS: &str = "/etc/infiniband-diags/error_thresholds";

/// The arguments whose files are only read. Any other path counts as written, so that a new
/// output is guarded without a line here.
const READ_ONLY: &[&str] = &[
    "conf_file",
    "diff",
    "expect",
    "fabric",
    "filterdownports",
    "keys",
    "load_cache",
    "node_name_map",
    "partitions",
    "ports_file",
    "replay",
    "root",
    "route_file",
    "sim",
    "sysfs_root",
    "threshold_file",
    "tls_file",
    "topology",
];

/// How the names begin of the files that are read from a folder of OpenSM's or ibdiagnet2's.
const READ_FROM_FOLDERS: [&str; 4] = ["guid2", "neighbors", "opensm", "ibdiagnet2"];

/// One path of a run, and what names it there.
struct Use {
    flag: String,
    path: PathBuf,
    is_written: bool,
}

/// Which file a path means, whatever links or spellings lead to it.
#[derive(PartialEq)]
enum Identity {
    Existing { device: u64, inode: u64 },
    New(PathBuf),
}

/// Refuses a command line on which a file that is written is also read, or written twice.
pub(super) fn check(command: &Command, matches: &ArgMatches) -> anyhow::Result<()> {
    // Editing a file in place is this tool's job.
    if command.get_name() == "ibcacheedit" {
        return Ok(());
    }
    let mut uses = named(command, matches);
    if !uses.iter().any(|it| it.is_written) {
        return Ok(());
    }
    uses.extend(implied(command.get_name()));

    for (at, output) in uses.iter().enumerate().filter(|(_, it)| it.is_written) {
        let Some(file) = identity(&output.path) else { continue };
        for (other_at, other) in uses.iter().enumerate() {
            if other_at != at && identity(&other.path).as_ref() == Some(&file) {
                let (path, flag, other) = (output.path.display(), &output.flag, &other.flag);
                anyhow::bail!("not writing {path} for {flag}: it is also the file of {other}");
            }
        }
    }
    Ok(())
}

/// The paths on the command line, with the files that are read from each folder among them.
fn named(command: &Command, matches: &ArgMatches) -> Vec<Use> {
    let mut uses = Vec::new();
    for arg in command.get_arguments() {
        let id = arg.get_id().as_str();
        let Ok(Some(paths)) = matches.try_get_many::<PathBuf>(id) else { continue };
        let is_written = !READ_ONLY.contains(&id);
        for path in paths {
            uses.push(Use { flag: flag(arg), path: path.clone(), is_written });
            for path in read_from(path) {
                uses.push(Use { flag: flag(arg), path, is_written: false });
            }
        }
    }
    uses
}

/// The files that a tool reads although no flag names them.
fn implied(tool: &str) -> Vec<Use> {
    let mut inputs = vec![
        ("the site's defaults", SITE_CONF),
        ("the site's names", SITE_NAME_MAP),
        ("the site's thresholds", SITE_THRESHOLDS),
        ("standard input", "/dev/stdin"),
    ];
    if tool == "ibdiscover" {
        inputs.extend([("the locations", "ibdiscover.map"), ("the cabling", "ibdiscover.topo")]);
    }
    let input = |(flag, path): (&str, &str)| Use {
        flag: flag.to_owned(),
        path: path.into(),
        is_written: false,
    };
    inputs.into_iter().map(input).collect()
}

fn read_from(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if READ_FROM_FOLDERS.iter().any(|start| name.to_string_lossy().starts_with(start)) {
            files.push(entry.path());
        }
    }
    files
}

fn flag(arg: &Arg) -> String {
    match (arg.get_long(), arg.get_short()) {
        (Some(long), _) => format!("--{long}"),
        (None, Some(short)) => format!("-{short}"),
        (None, None) => format!("the argument {}", arg.get_id().as_str().to_uppercase()),
    }
}

/// A terminal, a pipe or `/dev/null` has none: writing to it replaces nothing.
fn identity(path: &Path) -> Option<Identity> {
    if let Ok(found) = fs::metadata(path) {
        let (device, inode) = (found.dev(), found.ino());
        return found.is_file().then_some(Identity::Existing { device, inode });
    }
    let path = std::path::absolute(path).ok()?;
    Some(Identity::New(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
}

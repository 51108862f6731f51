//! Where the page's data comes from, and how old it is.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use ibnetdisc::types::Text;

use crate::tools::ibhealth::Args;

/// A label and a text for each source, for when the data was taken, and for the page's own time.
pub(super) fn sources(args: &Args, taken: Option<SystemTime>) -> Vec<(&'static str, String)> {
    let origin = match (&args.source.load_cache, &args.common.sim, &args.host.sysfs_root) {
        (Some(path), ..) => ("Fabric", file(path)),
        (_, Some(Some(path)), _) => ("Fabric", format!("simulated from {}", file(path))),
        (_, Some(None), _) => ("Fabric", "the simulator's demo".to_owned()),
        (.., Some(root)) => ("Host", format!("a copy of sysfs, {}", file(root))),
        _ if args.host.host => ("Host", host_name()),
        _ if args.common.replay.is_some() => ("Fabric", "replayed from a capture".to_owned()),
        _ if args.source.from_sa => ("Fabric", "the subnet manager's view".to_owned()),
        _ => ("Fabric", format!("live, from {}", host_name())),
    };
    let is_copy = args.host.sysfs_root.is_some();
    let taken = taken.filter(|_| !is_copy).and_then(time);
    let mut sources = vec![origin, ("Data taken", taken.unwrap_or_else(|| "not recorded".into()))];
    sources.extend(args.plan.expected.expect.iter().map(|path| ("Expected", file(path))));
    sources.extend(args.names.node_name_map.iter().map(|path| ("Names", file(path))));
    sources.extend(args.thresholds.threshold_file.iter().map(|path| ("Thresholds", file(path))));
    sources.extend(time(SystemTime::now()).map(|now| ("Page written", now)));
    sources
}

fn file(path: &Path) -> String {
    let name = Text::from(&*path.to_string_lossy()).to_string();
    let file = fs::metadata(path).ok().filter(|file| file.is_file() || file.is_dir());
    match file.and_then(|file| time(file.modified().ok()?)) {
        Some(changed) => format!("{name} (last changed {changed})"),
        None => name,
    }
}

fn time(time: SystemTime) -> Option<String> {
    Some(jiff::Zoned::try_from(time).ok()?.strftime("%Y-%m-%d %H:%M %Z").to_string())
}

fn host_name() -> String {
    let name = fs::read_to_string("/proc/sys/kernel/hostname");
    name.map_or_else(|_| "this host".to_owned(), |name| name.trim().to_owned())
}

use std::collections::BTreeSet;
use std::path::Path;

#[test]
fn every_tool_is_listed_and_its_flags_do_not_clash() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bin");
    let tools: BTreeSet<String> = (sources.read_dir().unwrap())
        .map(|entry| entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned())
        .collect();
    let commands = ibtools::cli::commands();
    assert_eq!(tools, commands.iter().map(|command| command.get_name().to_owned()).collect());
    commands.into_iter().for_each(clap::Command::debug_assert);
}

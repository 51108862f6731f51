//! The commands in the README and the docs. Those that need no device are run, page by page, and
//! must exit as their comment says. The flags of all others must be accepted.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ibtools::TOOLS;

use crate::scratch::{MIXED, Scratch};

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut pages = vec![root.join("README.md")];
    for folder in ["docs", "docs/tools"] {
        for entry in fs::read_dir(root.join(folder)).unwrap() {
            pages.push(entry.unwrap().path());
        }
    }
    pages.retain(|page| page.extension().is_some_and(|ending| ending == "md"));
    pages
}

/// Each line of the page's shell blocks, and its comment.
fn commands(page: &Path) -> Vec<(String, String)> {
    let (mut commands, mut is_inside) = (Vec::new(), false);
    for line in fs::read_to_string(page).unwrap().replace("\\\n", " ").lines().map(str::trim) {
        if line.starts_with("```") {
            is_inside = line == "```sh";
        } else if is_inside {
            let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
            commands.push((command.trim().to_owned(), comment.to_owned()));
        }
    }
    commands
}

/// Whether the line ends by itself, and reaches only the simulator or the files of earlier lines.
fn is_runnable(words: &[String], scratch: &Scratch) -> bool {
    let has = |flag: &str| words.iter().any(|word| word == flag);
    let after = |flag: &str| words.iter().skip_while(|word| *word != flag).nth(1);
    let is_made = |file: Option<&String>| file.is_some_and(|file| scratch.path(file).exists());
    match words[0].as_str() {
        "ibsimulate" => after("--").is_some_and(|program| program != "bash") && !has("--join"),
        "ibtop" => has("--sim") && has("-n"),
        "ibwatch" | "ibexporter" => has("--sim") && has("--once"),
        "mv" => is_made(words.get(1)),
        "tar" => is_made(words.get(2)),
        "check_lft_balance" => is_made(after("-l")),
        // These read live counters for a kept topology.
        "ibqueryerrors" | "ibphy" => has("--sim"),
        _ => has("--sim") || (is_made(after("--load-cache")) && !has("--nodes")),
    }
}

#[test]
fn the_commands_of_the_docs_do_as_they_say() {
    let tools = Path::new(env!("CARGO_BIN_EXE_ibtools")).parent().unwrap();
    let (mut run, mut parsed, mut wrong) = (0, 0, Vec::new());
    for page in pages() {
        let scratch = Scratch::new();
        let name = page.file_name().unwrap().display().to_string();
        if name == "ibsimulate.md" {
            scratch.write("fabric.topo", MIXED);
        }
        for (line, comment) in commands(&page) {
            let Some(words) = shlex::split(&line).filter(|words| !words.is_empty()) else {
                continue;
            };
            if is_runnable(&words, &scratch) {
                let mut shell = Command::new("sh");
                shell.args(["-c", &line]).current_dir(scratch.path("")).stdin(Stdio::null());
                let output =
                    shell.env("PATH", format!("{}:/usr/bin:/bin", tools.display())).output();
                let output = output.unwrap();
                if !statuses(&line, &comment).contains(&output.status.code().unwrap_or(-1)) {
                    let errors = String::from_utf8_lossy(&output.stderr);
                    wrong.push(format!("{name}: {line}: {}: {errors}", output.status));
                }
                run += 1;
            } else if let Some(tool) = TOOLS.iter().find(|tool| tool.name == words[0]) {
                let own = words.iter().take_while(|word| !word.starts_with(['>', '|', '<']));
                if let Err(error) = (tool.command)().try_get_matches_from(own) {
                    wrong.push(format!("{name}: {line}: {error}"));
                }
                parsed += 1;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(run > 90 && parsed > 40, "only {run} commands were run, and {parsed} parsed");
}

/// What the comment states, or else success. A tool whose status is its verdict may give any.
fn statuses(line: &str, comment: &str) -> Vec<i32> {
    if let Some((_, rest)) = comment.split_once("exits with ") {
        return vec![rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()];
    }
    match line {
        _ if line.contains("ibhealth") => vec![0, 1, 2],
        _ if line.contains("ibqueryerrors") => vec![0, 1],
        _ => vec![0],
    }
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().to_lowercase();
        kept.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-")
    };
    let (mut count, mut broken) = (0, Vec::new());
    for page in pages() {
        for rest in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            // Topology text has `[1](2c90300100011)`.
            if link.contains("://") || link.chars().all(|c| c.is_ascii_hexdigit()) {
                continue;
            }
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let text = fs::read_to_string(&target).unwrap_or_default();
            let mut headings = text.lines().filter(|line| line.starts_with('#'));
            if !target.exists() || !(section.is_empty() || headings.any(|it| anchor(it) == section))
            {
                broken.push(format!("{}: {link}", page.display()));
            }
            count += 1;
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
    assert!(count > 100, "only {count} links");
}

//! What the numbers in the names of hosts say of hosts that are not there.
//!
//! A host that is off takes its name with it. One that has lost a cable does not.

use super::Host;
use crate::names::spelling::{natural_order, tokens};

/// How many names are missing before each of `hosts`, which are in the order of their names. That is
/// 2 before `gpu06` if it follows `gpu03`, and 8 before `gpu09` if it is the first.
pub(super) fn names_missing_before(hosts: &[&Host<'_>]) -> Vec<usize> {
    let pairs = Vec::from_iter(hosts.windows(2).map(|pair| numbers(pair[0], pair[1])));
    let mut missing = Vec::new();
    for position in 0..hosts.len() {
        let with_previous = position.checked_sub(1).and_then(|previous| pairs[previous]);
        let (last, own) = match (with_previous, pairs.get(position)) {
            (Some(numbers), _) => numbers,
            // It starts a row, and the next host shows which of its numbers counts.
            (None, Some(&Some((own, _)))) => (0, own),
            (None, _) => (0, 0),
        };
        missing.push(own.saturating_sub(last).saturating_sub(1));
    }
    missing
}

/// Whether the names run without a gap from the first of these hosts to the last.
pub(super) fn is_no_name_missing(mut hosts: Vec<&Host<'_>>) -> bool {
    hosts.sort_by(|a, b| natural_order(a.name(), b.name()));
    names_missing_before(&hosts).into_iter().skip(1).all(|missing| missing == 0)
}

/// How many names are missing from the first of `hosts` to the last. `None` if they are not all in
/// one row, since names that count by several numbers do not show all that are missing.
pub(super) fn names_missing_in_row(hosts: &[&Host<'_>]) -> Option<usize> {
    let (first, others) = hosts.split_first()?;
    if !others.iter().all(|host| are_in_a_row(first, host)) {
        return None;
    }
    Some(names_missing_before(hosts).into_iter().skip(1).fold(0, usize::saturating_add))
}

/// Whether two hosts are in one row, as their names differ in just one number.
pub(super) fn are_in_a_row(a: &Host<'_>, b: &Host<'_>) -> bool {
    numbers(a, b).is_some()
}

fn numbers(a: &Host<'_>, b: &Host<'_>) -> Option<(usize, usize)> {
    let pairs = tokens(a.name()).zip(tokens(b.name()));
    let mut differing = pairs.filter(|(ours, theirs)| !ours.eq_ignore_ascii_case(theirs));
    let (ours, theirs) = differing.next()?;
    if differing.next().is_some() || a.stem != b.stem {
        return None;
    }
    Some((ours.parse().ok()?, theirs.parse().ok()?))
}

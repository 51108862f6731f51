//! Which adapter a plan means by a host and a number, as in `gpu-1,3`.
//!
//! NVIDIA's sheets count from 1 for `mlx5_0`. Where a host's compute adapters have gaps in their
//! names, as `mlx5_0`, `mlx5_3` and `mlx5_4` of a DGX do, people count those that are there. An
//! adapter that is down must not shift the others, so all hosts of one kind are asked together.

use std::collections::BTreeSet;

use crate::names::natural_order;

/// What is known of the hosts of one kind.
#[derive(Default)]
pub(super) struct Numbering {
    /// The names of the adapters that any of them shows.
    names: BTreeSet<String>,
    /// The numbers that the plan uses for any of them.
    numbers: BTreeSet<u8>,
}

impl Numbering {
    pub(super) fn add_adapter(&mut self, name: &str) {
        if !self.names.contains(name) {
            self.names.insert(name.to_owned());
        }
    }

    pub(super) fn add_number(&mut self, number: u8) {
        self.numbers.insert(number);
    }

    /// The adapter's name for each number from 1, unless that is unclear.
    pub(super) fn adapters(&self) -> Option<Vec<String>> {
        let highest = *self.numbers.last()?;
        let styles: [fn(u8) -> String; 2] = [|n| format!("mlx5_{}", n - 1), |n| format!("HCA-{n}")];
        let by_style = styles.map(|style| Vec::from_iter((1..=highest).map(style)));
        let is_there = |names: &[String], n: &u8| self.names.contains(&names[usize::from(n - 1)]);

        let has_all_planned =
            |names: &&Vec<String>| self.numbers.iter().all(|n| is_there(names, n));
        if let Some(names) = by_style.iter().find(has_all_planned) {
            return Some(names.clone());
        }
        if self.names.len() == usize::from(highest) {
            let mut names = Vec::from_iter(self.names.iter().cloned());
            names.sort_by(|a, b| natural_order(a, b));
            return Some(names);
        }
        // The same adapter is down on every host.
        by_style.into_iter().find(|names| self.names.iter().all(|name| names.contains(name)))
    }
}

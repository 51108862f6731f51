use std::fmt;

/// Prints a value, or a mark where it is not known.
///
/// The mark takes the value's width. It stands on the right, as a number does, unless the format
/// has an alignment.
///
/// ```
/// use ibnetdisc::format::Or;
///
/// let lids = [Some(12), None].map(|lid| Or(lid, "?"));
/// assert_eq!(format!("{:4}|{:4}|{1:<4}|", lids[0], lids[1]), "  12|   ?|?   |");
/// assert_eq!(format!("{:.1}", Or(None::<f64>, "unknown")), "unknown");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Or<T>(pub Option<T>, pub &'static str);

impl<T: fmt::Display> fmt::Display for Or<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `Formatter::pad` would cut the mark to the value's precision.
        let (mark, width) = (self.1, f.width().unwrap_or(0));
        match (&self.0, f.align()) {
            (Some(value), _) => value.fmt(f),
            (None, Some(fmt::Alignment::Left)) => write!(f, "{mark:<width$}"),
            (None, Some(fmt::Alignment::Center)) => write!(f, "{mark:^width$}"),
            (None, _) => write!(f, "{mark:>width$}"),
        }
    }
}

//! Blanks the management keys in configuration files and logs.
//!
//! A key is recognised by what stands before it, such as `m_key` or `-y`. Its value is then known,
//! and goes wherever else it stands, in any file and however it is written.

use std::collections::HashSet;
use std::sync::LazyLock;

use ibmad::wire::Key;
use regex_lite::{Captures, Regex};

const BLANK: &str = "REDACTED";
/// 0 is no key, and 1 is the published default of `sm_key` and `sa_key`. Neither is a secret.
const PUBLISHED: [u64; 2] = [0, 1];
/// A smaller number that no name marks as a key is more likely a LID, a count or a year.
const SMALLEST_UNNAMED: u64 = 0x1_0000;

/// A name such as `m_key`, `SM Key`, `--smkey` or `key_mgr_seed`, or a short flag that takes a key:
/// OpenSM's `-k`, the tools' `-y`, or the `-c` of `ibccquery` and `ibccconfig`. Then a number.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let name = r#"(\w*(?:key|seed)|(?:^|[\s"'=])(?:-k|-[a-z]*y)|ibcc\w+\b[^\n|;]*?\s-c)"#;
    let number = r"(?:\d\w*|[0-9a-f]{8,})(?::[0-9a-f]+)*";
    Regex::new(&format!(r"(?i){name}([^\w\n]+|0x)?{number}")).expect("the pattern is valid")
});

/// What may hold a key without a name before it: the bytes of a MAD, and a value or damaged line of
/// one of OpenSM's databases, of which `guid2mkey` is one.
static UNNAMED: LazyLock<Regex> = LazyLock::new(|| {
    let bytes = r"(^|#012|-> )([ \t]*)(?:[0-9a-f]{2}[ \t]+){7,}[0-9a-f]{2}";
    let stored = r"(osm_db_.*?)(value:|line: ?\d+ ?: ?)[^\r\n]*";
    Regex::new(&format!("(?i){bytes}|{stored}")).expect("the pattern is valid")
});

/// Partition and queue keys are addresses, and whoever reads the bundle needs them.
fn is_public(name: &str) -> bool {
    let name = format!("_{}", name.to_ascii_lowercase());
    ["_pkey", "_p_key", "_qkey", "_q_key"].iter().any(|public| name.ends_with(public))
}

/// Whether a file's name says that it holds nothing but keys, as `guid2mkey` does.
pub(super) fn is_key_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.replace("pkey", "").contains("key") || name.ends_with(".pem")
}

/// The values of the keys that have been seen. It has no `Debug`.
#[derive(Default)]
pub(super) struct Secrets(HashSet<u64>);

impl Secrets {
    pub(super) fn add(&mut self, key: Key) {
        self.add_value(key.reveal());
    }

    /// Notes the keys that `text` names.
    pub(super) fn learn(&mut self, text: &[u8]) {
        for line in without_zeros(text).split(|&byte| byte == b'\n') {
            let line = String::from_utf8_lossy(line);
            if may_name_a_key(&line) {
                blank_named(&line, &mut |number| self.add_number(number));
            }
        }
    }

    /// Notes the keys of a [key file](is_key_file): each line ends with one, mostly after a GUID.
    pub(super) fn learn_key_file(&mut self, text: &[u8]) {
        for line in String::from_utf8_lossy(&without_zeros(text)).lines() {
            let line = line.split('#').next().unwrap_or(line);
            if let Some(last) = line.split_whitespace().last() {
                self.add_number(last);
            }
        }
    }

    /// The text without its keys, and how many there were.
    pub(super) fn blank(&self, text: &[u8]) -> (Vec<u8>, usize) {
        let (mut clean, mut count) = (Vec::with_capacity(text.len()), 0);
        for line in without_zeros(text).split_inclusive(|&byte| byte == b'\n') {
            let before = count;
            let mut readable = String::from_utf8_lossy(line).into_owned();
            if may_name_a_key(&readable) || has_bytes(&readable) {
                readable = blank_unnamed(&readable, &mut count);
                readable = blank_named(&readable, &mut |_| count += 1);
            }
            let readable = replace_words(&readable, |word| {
                let is_known = values(word).any(|value| self.0.contains(&value));
                count += usize::from(is_known);
                is_known
            });
            // A line without keys keeps its bytes, also those that are not UTF-8.
            clean.extend(if count == before { line } else { readable.as_bytes() });
        }
        (clean, count)
    }

    fn add_number(&mut self, number: &str) {
        // OpenSM reads `10` as decimal. A long number may have lost its `0x`, as in a log.
        let readings = if number.len() < 8 { 1 } else { 2 };
        for value in values(&number.replace(':', "")).take(readings) {
            self.add_value(value);
        }
    }

    fn add_value(&mut self, value: u64) {
        // A log may print a key as it is on the wire, which swaps its bytes.
        let forms = [value, value.swap_bytes()];
        if !forms.iter().any(|form| PUBLISHED.contains(form)) {
            self.0.extend(forms);
        }
    }
}

/// Zero bytes would hide a name from the patterns, as in UTF-16.
fn without_zeros(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|&byte| byte != 0).collect()
}

/// Spares most lines of a log the patterns, which are slow.
fn may_name_a_key(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let is_flag = |word: &str| word.starts_with('-') && word.contains(['k', 'y']);
    ["key", "seed", "ibcc", "osm_db_"].iter().any(|word| line.contains(word))
        || line.split([' ', '\t', '"', '\'', '=']).any(is_flag)
}

fn has_bytes(line: &str) -> bool {
    let is_pair = |word: &&str| word.len() == 2 && word.bytes().all(|it| it.is_ascii_hexdigit());
    line.split_ascii_whitespace().filter(is_pair).nth(6).is_some()
}

fn blank_unnamed(line: &str, count: &mut usize) -> String {
    let blank = |found: &Captures<'_>| {
        *count += 1;
        String::from_iter(found.iter().skip(1).flatten().map(|part| part.as_str())) + BLANK
    };
    UNNAMED.replace_all(line, blank).into_owned()
}

/// Blanks the keys that a line names, and tells `found` of each.
fn blank_named(line: &str, found: &mut dyn FnMut(&str)) -> String {
    let line = SETTING.replace_all(line, |setting: &Captures<'_>| {
        let name = &setting[1];
        let between = setting.get(2).map_or("", |between| between.as_str());
        // Only a flag is joined to its value: `key1` is a word.
        let is_word = between.is_empty() && !name.contains('-');
        if is_word || is_public(name) {
            return setting[0].to_owned();
        }
        let between = if between.eq_ignore_ascii_case("0x") { "" } else { between };
        found(&setting[0][name.len() + between.len()..]);
        format!("{name}{between}{BLANK}")
    });

    // Words may come between a name and its key, as in `# the old key was 0xc0ffee42`.
    let (mut speaks_of_a_key, mut previous) = (false, String::new());
    replace_words(&line, |word| {
        let lower = word.to_ascii_lowercase();
        let is_address = ["guid", "gid", "port", "prefix"].iter().any(|it| previous.ends_with(it));
        let is_key = speaks_of_a_key && !is_address && looks_like_a_key(&lower);
        if is_key {
            found(word);
        }
        let name = lower.strip_suffix('s').unwrap_or(&lower);
        let is_name = (name.ends_with("key") || name.ends_with("seed")) && !is_public(name);
        speaks_of_a_key |= is_name || word == BLANK;
        previous = lower;
        is_key
    })
}

/// Hexadecimal and not small, or else too long for a date.
fn looks_like_a_key(word: &str) -> bool {
    let is_large = values(word).any(|value| value >= SMALLEST_UNNAMED);
    let is_decimal = word.bytes().all(|byte| byte.is_ascii_digit());
    is_large && (word.starts_with("0x") || word.len() >= if is_decimal { 9 } else { 8 })
}

/// What a word may mean as a number: without `0x`, it may be decimal or hexadecimal.
fn values(word: &str) -> impl Iterator<Item = u64> + use<> {
    let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
    [word.parse().ok(), u64::from_str_radix(digits, 16).ok()].into_iter().flatten()
}

/// The line with [`BLANK`] in place of each word for which `is_secret` holds.
fn replace_words(line: &str, mut is_secret: impl FnMut(&str) -> bool) -> String {
    let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    let mut clean = String::with_capacity(line.len());
    for piece in line.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        clean += if !word.is_empty() && is_secret(word) { BLANK } else { word };
        clean += &piece[word.len()..];
    }
    clean
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blanked(text: &str) -> String {
        String::from_utf8(Secrets::default().blank(text.as_bytes()).0).unwrap()
    }

    #[test]
    fn a_key_goes_however_it_is_written() {
        for line in [
            "m_key @",
            "  SM_KEY\t@\r\n",
            "# sa_key @ (the old one)",
            "cc_key=@",
            "n2n_key = \"@\"",
            "key_mgr_seed @",
            "OPTIONS=\"-B --smkey @ -p 14\"",
            "OPTIONS='-k @'",
            "0x03 -> Loading Cached Option:m_key = @",
            "\t\tm_key...................@",
            "ERR 2F18: Got SM with sm_key @, expected SM Key (@)",
            "vs_key\u{a0}@",
            "ibqueryerrors -y @ -r",
            "ibqueryerrors -ry '@'",
            "ibnetdiscover -y@",
            "ibccquery -t 20 -c @ CI 4",
            "m_key_lease_period 60  # the key was @",
            "# Keys until 2026-03-01: @",
        ] {
            for key in ["0x00000000c0ffee42", "0XC0FFEE42", "3237998146", "c0ffee42"] {
                assert_eq!(blanked(&line.replace('@', key)), line.replace('@', "REDACTED"));
            }
        }
        let utf16: Vec<u8> = "m_key 0x42".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(Secrets::default().blank(&utf16), (b"m_key REDACTED".to_vec(), 1));
    }

    #[test]
    fn a_key_without_a_name_goes_from_a_debug_log() {
        for (line, secret) in [
            ("\t\t\t\t@\n", "C0 FF EE 11 DE AD BE 11   FE 80 00 00 00 00 00 00"),
            ("0x08 -> osm_db_update: previously exists in:/var/guid2mkey with value:@", "0xc0ffee"),
            ("0x08 -> osm_db_restore: Got value:@\r\n", "0xc0ffee"),
            (
                "osm_db_restore: ERR 6104: Failed to get key from line:2 : @",
                "0x1 0xc0ffee (file:a)",
            ),
        ] {
            assert_eq!(blanked(&line.replace('@', secret)), line.replace('@', "REDACTED"));
        }
    }

    #[test]
    fn a_known_key_goes_wherever_it_stands() {
        let mut secrets = Secrets::default();
        secrets.learn(b"sm_key 1\nm_key 0x00000000c0ffee42\n");
        secrets.learn_key_file(b"0x0002c90300a00010 0x5ec2e7a1b2c3d4e5\n");
        for key in
            ["0XC0FFEE42", "c0ffee42", "3237998146", "0x42eeffc000000000", "5ec2e7a1b2c3d4e5"]
        {
            let (clean, count) =
                secrets.blank(format!("K={key}; port 1 0x0002c90300a00010").as_bytes());
            assert_eq!((&clean[..], count), (&b"K=REDACTED; port 1 0x0002c90300a00010"[..], 1));
        }
    }

    #[test]
    fn a_short_key_goes_wherever_it_stands_too() {
        let mut secrets = Secrets::default();
        secrets.learn(b"m_key 0x1f\nsm_key 1\ncc_key 0\n");
        secrets.learn_key_file(b"0x0002c90300a00010 0x0000000000000002\n");
        secrets.add(Key::new(0xbeef));
        secrets.learn(b"vs_key 20");
        assert_eq!(secrets.blank(b"20 0x14 32").0, b"REDACTED REDACTED 32");
        for key in ["0x1f", "0x000000000000001F", "31", "1f", "0x1f00000000000000", "2", "48879"] {
            let (clean, _) = secrets.blank(format!("K={key} port 1 lid 310 lmc 0").as_bytes());
            assert_eq!(clean, b"K=REDACTED port 1 lid 310 lmc 0", "{key}");
        }
    }

    #[test]
    fn other_settings_stay() {
        let text = "m_key_lease_period 60\nm_key_lookup TRUE\npkey 0x8001\nQ_Key=0x0b1b\n\
                    bad key from port 0x0002c90300a00010 since 20260301\napt-get -y install opensm\n\
                    # The key added last\nDefault=0x7fff, ipoib : ALL=full;\nguid 0x2c90300a00011\n\
                    0x000a: 00 ff ff ff ff ff ff 02 02 # portguid 0x0002c90300a00010\n";
        assert_eq!(blanked(text), text);
        assert_eq!(["guid2mkey", "pkeys.conf"].map(is_key_file), [true, false]);
    }
}

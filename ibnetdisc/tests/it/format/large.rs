//! Files that are read in many parts give what their whole text gives.

use ibnetdisc::Fabric;
use ibnetdisc::format::{FormatError, snapshot, topology};
use ibnetdisc::sim::Shape;

use super::{read, text_of, written};

fn json_of(fabric: &Fabric) -> String {
    String::from_utf8(written(|out| snapshot::write(fabric, out))).unwrap()
}

fn fabric() -> Fabric {
    Shape::fat_tree(448).radix(32).build().unwrap()
}

fn outcome(read: Result<Fabric, FormatError>) -> Result<String, String> {
    read.map(|fabric| text_of(&fabric)).map_err(|error| error.to_string())
}

#[test]
fn the_way_that_a_large_file_was_saved_does_not_matter() {
    let text = text_of(&fabric());
    let fabric = topology::parse(&text).unwrap();
    let (expected, json) = (text_of(&fabric), json_of(&fabric));
    assert!(text.len() > 2 << 16 && json.len() > 2 << 16);
    let value: serde_json::Value = serde_json::from_str(&json).unwrap();
    let preamble = format!("$ cat saved\n{}\n", "warning ".repeat(20_000));
    let other_nodes = r#"{"was":{"nodes":[{"guid":"0x7","type":"ca","port_count":1,"ports":[]}]},"#;
    for (form, saved) in [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("{preamble}{text}$ ").into_bytes(),
        format!("{preamble}{json}$ ").replace('\n', "\r\n").into_bytes(),
        format!("{value}").into_bytes(),
        format!("{value:#}").into_bytes(),
        json.replacen('{', other_nodes, 1).into_bytes(),
    ]
    .into_iter()
    .enumerate()
    {
        assert!(outcome(read(saved)).unwrap() == expected, "form {form}");
    }
}

#[test]
fn damage_far_into_a_file_is_named_at_its_line() {
    type Parse = fn(&str) -> Result<Fabric, FormatError>;
    let (fabric, mut random) = (fabric(), fastrand::Rng::with_seed(1));
    let whole: [(String, Parse); 2] =
        [(text_of(&fabric), topology::parse), (json_of(&fabric), snapshot::parse)];
    for (text, parse) in whole {
        let mut refused = 0;
        for round in 0..8 {
            let at = random.usize(1 << 16..text.len() - 40);
            let damaged = match round % 4 {
                0 => text[..at].to_owned(),
                1 => format!("{}{}", &text[..at], &text[at + 30..]),
                2 => format!("{}{}", &text[..at], text[at..].replacen("0002c9", "0002c8", 1)),
                _ => format!("{}{}", &text[..at], text[at..].replacen(",\n", "\n", 1)),
            };
            let expected = outcome(parse(&damaged));
            refused += usize::from(expected.is_err());
            assert!(outcome(read(&damaged)) == expected, "{round} at {at}: {:?}", expected.err());
        }
        assert!(refused > 0);
    }
}

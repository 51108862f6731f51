//! The lab itself: a comparison must notice a real change, and only that.

use crate::compare::comparable;
use crate::lab::Lab;

#[test]
fn a_cut_link_changes_the_comparable_output() {
    let mut lab = Lab::start();
    let topology = |lab: &mut Lab| comparable("ibnetdiscover", &lab.theirs("ibnetdiscover").stdout);
    let before = topology(&mut lab);
    assert_eq!(before.matches("vendid=").count(), 9);
    assert_eq!(before, topology(&mut lab));
    lab.rewire(r#"Unlink "S-0002c90300a00010"[8]"#);
    assert_ne!(before, topology(&mut lab));
}

#[test]
fn nodes_may_come_in_any_order_but_keep_their_ports() {
    let links = |text| comparable("iblinkinfo -d", text);
    assert_eq!(links("CA: a:\n 1\nCA: b:\n 2\n"), links("CA: b:\n 2\nCA: a:\n 1\n"));
    assert_ne!(links("CA: a:\n 1\nCA: b:\n 2\n"), links("CA: a:\n 2\nCA: b:\n 1\n"));
}

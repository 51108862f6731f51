//! The sheets that other programs write.

use std::io::{Cursor, Write};

use ibnetdisc::format::FormatErrorKind;
use ibnetdisc::plan::Plan;

use super::{checkup, fabric, tasks};

/// Made with openpyxl and xlwt. Each has the sheets `Notes`, `Hosts` and `Uplinks`, the last with
/// a title above its header and its ports stored as numbers.
const WORKBOOKS: [&[u8]; 2] =
    [include_bytes!("../../data/plan.xlsx"), include_bytes!("../../data/plan.xls")];
const FOUND: &str = "leaf-1,1,gpu-1 mlx5_0,1\nleaf-1,6,spine-1,1";
const MOVE: &str = "move leaf-1 port 6 <-> spine-1 port 1 to leaf-1 port 5 <-> spine-1 port 1";

#[test]
fn the_headers_of_other_programs_are_known() {
    for text in [
        "side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,side_b_name\n\
         leaf-1,dcim.interface,5,spine-1,dcim.interface,1\n\
         leaf-1,dcim.powerport,PSU 1,pdu-1,dcim.poweroutlet,A/7",
        "ID,Label,Termination A,Termination B,Device A,Device B,Rack A,Status,Type\n\
         7,x,5,1,leaf-1,spine-1,r1,Connected,AOC\n8,y,mgmt0,ge-0/0/1,leaf-1,oob,r1,Connected,CAT6",
        "Label,Side A,Termination A,Side B,Termination B,Status\nx,leaf-1,5,spine-1,1,Connected",
        "Termination A Parent,Termination A,Termination B Parent,Termination B\nleaf-1,5,spine-1,1",
        "System,Port,Peer Node,Peer Port\nleaf-1,5,spine-1,1\nleaf-1,9,N/A,N/A",
        "State,System Name,Port Name,LID,Peer Node Name,Peer Port Name,Peer LID\nUp,leaf-1,5,2,spine-1,1,3",
        "Source,,,,Destination,,,\nRack,U,Name,HCA/Port,Rack,U,Name,Port\nr1,30,leaf-1,5,r2,40,spine-1,1",
        "Rack,U,Name,HCA/Port,Rack,Name,Name,Port\nr1,30,leaf-1,5,r2,40,spine-1,1",
        "A-Node Name,A-Type,A-Port,Z-Node Name,Z-Type,Z-Port\nleaf-1,Switch,5,spine-1,Switch,1",
        "A-Node,A-Port,Z-Node,Z-Port,Protocol\nleaf-1,5,spine-1,1,ib\ngpu-1,eth0,tor,swp1s0,ethernet",
        "Host,Port,Switch,Port\nleaf-1,5,spine-1,1",
    ] {
        let plan = Plan::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        let report = checkup(&fabric(FOUND)).plan(&plan).run();
        assert_eq!((plan.len(), tasks(&report)), (1, vec![MOVE.to_owned()]), "{text}");
    }
}

#[test]
fn an_unknown_header_is_listed_with_the_titles_to_use() {
    for text in
        ["Hall 2\nGerät;Buchse;Ziel;Zielbuchse\nleaf-1;5;spine-1;1", "Gerät,Buchse,Ziel,Zielbuchse"]
    {
        let error = Plan::parse(text).unwrap_err().to_string();
        assert!(
            error.contains("the columns are `Gerät`, `Buchse`, `Ziel`, `Zielbuchse`"),
            "{error}"
        );
        assert!(error.contains("StartDevice and StartPort"), "{error}");
    }
}

#[test]
fn each_sheet_of_a_workbook_that_has_a_header_counts() {
    for bytes in WORKBOOKS {
        let plan = Plan::from_bytes(bytes).unwrap();
        let report = checkup(&fabric(FOUND)).plan(&plan).run();
        assert_eq!((plan.len(), tasks(&report)), (2, vec![MOVE.to_owned()]));
        let work = report.work_list();
        let row = work.tasks()[0].row().unwrap();
        assert_eq!((row.sheet(), row.line(), row.get("Length")), (Some("Uplinks"), 4, Some("2.5")));
    }
}

#[test]
fn a_port_that_became_a_date_is_refused_with_its_sheet_and_row() {
    let error = Plan::from_bytes(include_bytes!("../../data/plan-dates.xlsx")).unwrap_err();
    let message = error.to_string();
    assert!(
        message.starts_with("line 2: on the sheet `Links`") && message.contains("into a date"),
        "{message}"
    );
}

#[test]
fn a_workbook_that_is_cut_short_is_refused_or_whole() {
    for bytes in WORKBOOKS {
        for length in (0..bytes.len()).step_by(97) {
            assert!(
                Plan::from_bytes(&bytes[..length]).map_or(true, |plan| plan.len() == 2),
                "{length}"
            );
        }
    }
}

#[test]
fn a_workbook_that_claims_much_memory_is_refused() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("[Content_Types].xml", ""),
        ("xl/sharedStrings.xml", "<sst uniqueCount=\"999999999999\">"),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    let xlsx = archive.finish().unwrap().into_inner();
    // The record of a sheet's dimensions, and in it the last row.
    let mut xls = WORKBOOKS[1].to_vec();
    let record = xls.windows(4).position(|bytes| bytes == [0, 2, 14, 0]).unwrap();
    xls[record + 8..record + 12].fill(0x7f);
    for bytes in [xlsx, xls] {
        assert_eq!(Plan::from_bytes(&bytes).unwrap_err().kind(), FormatErrorKind::TooLarge);
    }
}

#[test]
fn a_stored_plan_gives_the_same_report() {
    let plan = Plan::from_bytes(WORKBOOKS[0]).unwrap();
    let stored: Plan = serde_json::from_str(&serde_json::to_string(&plan).unwrap()).unwrap();
    let fabric = fabric(FOUND);
    assert_eq!(checkup(&fabric).plan(&stored).run(), checkup(&fabric).plan(&plan).run());
}

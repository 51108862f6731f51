//! Peers that are wrong, short, slow or gone.

use std::io::Write;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use ibmad::ErrorKind::{InvalidReply, Io, Timeout, Unsupported};
use ibmad::opa::{ErrorKind, FabricExecutive, Image, OpaError, Pa};
use ibmad::wire::DrPath;
use ibmad::wire::smp::NodeInfo;
use ibmad::{Client, Config};

use crate::server::{Server, frame, reply, with};
use crate::{PATIENCE, client, connect, members};

fn greeting(request: &[u8]) -> Vec<u8> {
    frame(&reply(request, 0, &[0; 80]))
}

fn impatient(client: Client) -> Client {
    client.with_config(Config::new().timeout(Duration::from_millis(50)))
}

#[track_caller]
fn assert_fails<T>(result: Result<T, OpaError>, kind: ibmad::ErrorKind, words: &str) {
    let error = result.err().expect(words);
    assert_eq!(error.kind(), ErrorKind::Mad(kind), "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn every_wrong_header_field_is_named() {
    const MAD: usize = 24;
    let faults: [(usize, &[u8], &str); 17] = [
        (0, b"HTTP", "no frame"),
        (4, &[0xff; 4], "the limit is 268435456"),
        (4, &[0; 4], "in a frame of 0"),
        (11, &[1], "frame of version 0x1"),
        (12, &[0, 0, 1, 0], "a MAD of 256 bytes"),
        (12, &[0, 0, 0, 55], "a MAD of 55 bytes"),
        (MAD, &[1], "base version"),
        (MAD + 1, &[3], "another class"),
        (MAD + 2, &[1], "class version"),
        (MAD + 3, &[0x01], "method of a request"),
        (MAD + 3, &[0x92], "another method"),
        (MAD + 8, &[0x55], "transaction id"),
        (MAD + 17, &[0xa6], "another attribute"),
        (MAD + 24, &[1, 4], "RMPP"),
        (MAD + 27, &[0x76], "RMPP"),
        (MAD + 39, &[0x6b], "OUI"),
        (MAD + 45, &[10], "stride"),
    ];
    for (offset, bytes, words) in faults {
        let server = Server::raw(move |request, stream| {
            stream.write_all(&with(greeting(request), offset, bytes))
        });
        assert_fails(client(&server).run(Pa::out_of_band()), InvalidReply, words);
    }
}

#[test]
fn after_a_bad_frame_nothing_more_is_sent() {
    let server = Server::raw(|request, stream| stream.write_all(&with(greeting(request), 0, [0])));
    let mut client = client(&server);
    for _ in 0..2 {
        assert_fails(client.run(Pa::out_of_band()), InvalidReply, "no frame");
    }
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn short_records_are_errors() {
    let table = |stride, size| {
        let (_, mut client, pa) = connect(move |asked| reply(asked, stride, &members(3)[..size]));
        client.run(pa.group_config("All", Image::LIVE))
    };
    assert_fails(table(88, 176), InvalidReply, "88 bytes each, but need 96");
    assert_fails(table(96, 287), InvalidReply, "record 3: 95 bytes of 96");

    let (_, mut client, pa) = connect(|request| reply(request, 0, &[0; 103]));
    assert_fails(client.run(pa.pm_config()), InvalidReply, "needs 104 bytes, but there are 103");
}

#[test]
fn records_that_have_grown_are_read_by_their_stride() {
    let (_, mut client, pa) = connect(|request| reply(request, 192, &members(4)));
    let table = client.run(pa.group_config("All", Image::LIVE)).unwrap();
    assert!(table.iter().map(|member| member.lid().get()).eq([1, 3]));
}

#[test]
fn a_stride_of_0_means_no_records() {
    let (_, mut client, pa) = connect(|request| reply(request, 0, &members(10)));
    assert!(client.run(pa.group_config("All", Image::LIVE)).unwrap().is_empty());
    assert!(client.run(pa.group_list(Image::LIVE)).unwrap().is_empty());
    let error = client.run(pa.group_info("All", Image::LIVE)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::EmptyReply);
}

#[test]
fn a_peer_that_closes_is_an_error_wherever_it_stops() {
    for size in [0, 10, 24, 159] {
        let server = Server::raw(move |request, stream| {
            stream.write_all(&greeting(request)[..size])?;
            Err(std::io::ErrorKind::Other.into())
        });
        assert_fails(client(&server).run(Pa::out_of_band()), Io, "closed the connection");
    }
}

#[test]
fn a_peer_that_drips_a_huge_frame_for_ever_times_out() {
    let server = Server::raw(|request, stream| {
        stream.write_all(&with(greeting(request), 4, 200_000_000u32.to_be_bytes()))?;
        loop {
            std::thread::sleep(Duration::from_millis(2));
            stream.write_all(&[0])?;
        }
    });
    assert_fails(impatient(client(&server)).run(Pa::out_of_band()), Timeout, "no answer");
}

#[test]
fn a_late_reply_fails_only_its_own_request_which_is_sent_once() {
    let mut held = None;
    let server = Server::raw(move |request, stream| match held.take() {
        None => {
            held = Some(greeting(request));
            Ok(())
        }
        // With filler after the MAD, which the frame's size covers.
        Some(late) => {
            let padded = with([greeting(request), vec![0xee; 12]].concat(), 7, [172]);
            stream.write_all(&[late, with(padded, 24 + 56, [0x80])].concat())
        }
    });
    let mut client = impatient(client(&server));
    assert_fails(client.run(Pa::out_of_band()), Timeout, "no answer");
    let pa = client.with_config(Config::new().timeout(PATIENCE)).run(Pa::out_of_band()).unwrap();
    assert_eq!((pa.class_port_info().base_version(), server.requests().len()), (0x80, 2));
}

#[test]
fn any_stream_will_do_and_its_silence_times_out() {
    let (near, _far) = UnixStream::pair().unwrap();
    let executive = FabricExecutive::new(near, |stream, wait| stream.set_read_timeout(Some(wait)));
    let mut client = impatient(Client::new(executive));
    assert_fails(client.run(Pa::out_of_band()), Timeout, "no answer");
    assert_eq!(client.run(NodeInfo::get(DrPath::LOCAL)).unwrap_err().kind(), Unsupported);
}

#[test]
fn a_redirection_is_reported_and_not_followed() {
    let (server, mut client, pa) = connect(|asked| with(reply(asked, 0, &[1; 104]), 4, [0, 2]));
    assert!(client.run(pa.pm_config()).unwrap_err().status().unwrap().is_redirect());
    assert_eq!(server.requests().len(), 1);
}

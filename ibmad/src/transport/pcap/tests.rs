use std::io;
use std::sync::{Arc, Mutex};

use super::*;
use crate::transport::from_fn;
use crate::wire::Class;

const SECRET: [u8; 8] = *b"PASSWORD";

/// A file that holds up to 64 KiB.
#[derive(Clone, Default)]
struct Disk(Arc<Mutex<Vec<u8>>>);

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut content = self.0.lock().unwrap();
        if content.len() + bytes.len() > 1 << 16 {
            return Err(io::ErrorKind::StorageFull.into());
        }
        content.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn mad(class: Class, attribute: u16, length: usize) -> Vec<u8> {
    let mut mad = vec![0; length];
    mad[..2].copy_from_slice(&[1, class.get()]);
    mad[16..18].copy_from_slice(&attribute.to_be_bytes());
    mad
}

/// How often the secret is in the capture of `mad` and of its echo, which must arrive unchanged.
fn leaks(mut mad: Vec<u8>, places: &[usize]) -> usize {
    places.iter().for_each(|&place| mad[place..][..8].copy_from_slice(&SECRET));
    let disk = Disk::default();
    let echo = from_fn(LocalPort::default(), |_, mad| Some(mad.to_vec()));
    let mut port = Pcap::new(echo, disk.clone()).unwrap();
    port.send(&Lid::new(1).into(), &mad, None).unwrap();
    assert_eq!(port.recv(Instant::now()).unwrap().unwrap().mad(), mad);
    disk.0.lock().unwrap().windows(8).filter(|bytes| *bytes == SECRET).count()
}

#[test]
fn keys_reach_the_peer_but_not_the_file() {
    assert_eq!(leaks(mad(Class::SUBNET, 0x10, 256), &[64]), 2, "a description is no key");
    assert_eq!(leaks(mad(Class::SUBNET, 0x15, 256), &[24, 64]), 0);
    assert_eq!(leaks(mad(Class::SUBNET_DIRECTED, 0x20, 256), &[24, 72]), 0);
    assert_eq!(leaks(mad(Class::CONGESTION, 0x12, 256), &[24, 64]), 0);
    assert_eq!(leaks(mad(Class::SUBNET_ADMIN, 0x31, 256), &[36, 88, 96]), 0);
    let mut bad_m_key_trap = mad(Class::SUBNET, 0x02, 256);
    bad_m_key_trap[68] = 1;
    assert_eq!(leaks(bad_m_key_trap, &[88]), 0);
}

#[test]
fn every_record_of_a_table_loses_its_key() {
    let mut ports = mad(Class::SUBNET_ADMIN, 0x12, 56 + 10 * 72);
    ports[45] = 72 / 8;
    assert_eq!(leaks(ports, &Vec::from_iter((0..10).map(|record| 60 + record * 72))), 0);
}

#[test]
fn any_bytes_are_recorded_until_the_disk_is_full() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        let mut port =
            Pcap::new(from_fn(LocalPort::default(), |_, _| None), Disk::default()).unwrap();
        let error = (0..1000).find_map(|_| {
            let mut mad = mad(Class::new(random.u8(..6)), random.u16(..0x40), 600);
            mad[24..].fill_with(|| random.u8(..));
            port.send(&Lid::new(1).into(), &mad[..random.usize(..600)], None).err()
        });
        assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::Io));
    }
}

fn replay_of(disk: &Disk) -> Replay {
    Replay::new(&disk.0.lock().unwrap()[..]).unwrap()
}

#[test]
fn a_replay_gives_back_the_local_port_and_replies_of_any_length() {
    let local = LocalPort {
        number: Some(0),
        lid: Some(Lid::new(3)),
        gid: Some(Gid::new(0xfe80 << 112 | 9)),
        subnet_manager: Some(Address::from(Lid::new(8)).with_sl(2)),
        default_pkey: Some((4, crate::types::PKey::new(0x7fff))),
        multi_plane: true,
        omni_path: false,
    };
    for length in [56, 120, 256, 257, 456, 457, 5000] {
        let (request, to) = (mad(Class::SUBNET_ADMIN, 0x35, 256), Lid::new(8).into());
        let mut table = mad(Class::SUBNET_ADMIN, 0x35, length);
        // A response, and an active transfer.
        (table[3], table[26]) = (0x92, 3);
        table[56..].iter_mut().zip((0..251).cycle()).for_each(|(byte, value)| *byte = value);
        let (disk, reply) = (Disk::default(), table.clone());
        let mut port =
            Pcap::new(from_fn(local, move |_, _| Some(reply.clone())), disk.clone()).unwrap();
        port.send(&to, &request, Some(Duration::from_secs(1))).unwrap();
        port.recv(port.now()).unwrap().unwrap();

        let mut replay = replay_of(&disk);
        assert_eq!(replay.local_port(), local);
        replay.send(&to, &request, Some(Duration::from_secs(1))).unwrap();
        let again = replay.recv(replay.now()).unwrap().unwrap().mad();
        assert_eq!((again.len(), &again[36..]), (length, &table[36..]));
    }
}

#[test]
fn what_is_no_capture_is_refused_and_a_cut_one_serves_as_far_as_it_goes() {
    assert!(Replay::new(&b"Switch 36"[..]).unwrap_err().to_string().contains("no capture"));
    let disk = Disk::default();
    let pong = crate::ping::Pong::new("gpu-1").unwrap();
    let port = from_fn(LocalPort::default(), move |_, mad| pong.answer(mad));
    let mut client = crate::Client::new(Pcap::new(port, disk.clone()).unwrap());
    let ping = |lid| crate::ping::Pong::get(Lid::new(lid));
    client.run(ping(1)).and_then(|_| client.run(ping(2))).unwrap();
    let whole = disk.0.lock().unwrap().len();
    disk.0.lock().unwrap().truncate(whole - 400);
    let mut client = crate::Client::new(replay_of(&disk));
    assert_eq!(client.run(ping(1)).unwrap(), pong);
    assert_eq!(client.run(ping(2)).unwrap_err().kind(), ErrorKind::Closed);
}

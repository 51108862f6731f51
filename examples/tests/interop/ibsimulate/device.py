"""Holds the simulated umad device to what Linux 6.1 does. Run it on the demo fabric's origin."""

import errno
import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import time
import unittest
from collections.abc import Callable
from pathlib import Path

REGISTER, UNREGISTER, ENABLE_PKEY, REGISTER2 = 0xC01C1B01, 0x40041B02, 0x1B03, 0xC0281B04
SMP, DIRECTED, SA, VENDOR = 0x01, 0x81, 0x03, 0x30
GET, SEND, GET_TABLE, GET_RESPONSE = 0x01, 0x03, 0x12, 0x81
OWN_LID, LEAF_LID, NOWHERE = 1, 2, 999
OUI = 0x123456


def mad(mgmt_class: int, tid: int, method: int = GET, attribute: int = 0x11) -> bytearray:
    version = 2 if mgmt_class == SA else 1
    data = bytearray(struct.pack(">BBBB4xQH238x", 1, mgmt_class, version, method, tid, attribute))
    if mgmt_class == VENDOR:
        data[37:40] = OUI.to_bytes(3, "big")
    if mgmt_class == DIRECTED:
        data[32:36] = b"\xff" * 4
    return data


def record(agent: int, lid: int, data: bytes | bytearray, timeout: int = 60_000, retries: int = 0) -> bytes:
    queue_pair = data[1] not in (SMP, DIRECTED)
    return struct.pack("=5I", agent, 0, timeout, retries, 0) + struct.pack(">I4xH34x", queue_pair, lid) + data


def register(fd: int, mgmt_class: int, methods: int = 0, **other: int) -> int:
    fields = {
        "queue_pair": int(mgmt_class not in (SMP, DIRECTED)),
        "version": 2 if mgmt_class == SA else 1,
        "flags": 0,
        "oui": OUI,
        "rmpp": int(mgmt_class in (SA, VENDOR)),
    }
    queue_pair, version, flags, oui, rmpp = (fields | other).values()
    request = struct.pack("=IIBBxxIQQIB3x", 0, queue_pair, mgmt_class, version, flags, methods, 0, oui, rmpp)
    return int.from_bytes(fcntl.ioctl(fd, REGISTER2, request)[:4], sys.byteorder)


def register_old(fd: int) -> None:
    fcntl.ioctl(fd, REGISTER, struct.pack("=I16xBBB5x", 0, 0, SMP, 1))


def take(fd: int, size: int = 1 << 21) -> bytes:
    assert select.select([fd], [], [], 30)[0], "no record came"
    return os.read(fd, size)


def status(data: bytes) -> int:
    return int.from_bytes(data[4:8], sys.byteorder)


def low_id(data: bytes) -> int:
    return int.from_bytes(data[76:80], "big")


class Device(unittest.TestCase):
    def open(self, name: str = "umad0", flags: int = os.O_NONBLOCK) -> int:
        fd = os.open(f"/dev/infiniband/{name}", os.O_RDWR | flags)
        self.addCleanup(os.close, fd)
        return fd

    def fails(self, code: int, call: Callable[..., object], *args: object, **named: int) -> None:
        with self.assertRaises(OSError) as caught:
            call(*args, **named)
        self.assertEqual(caught.exception.errno, code, (args, named))

    def test_the_first_registration_fixes_the_header(self) -> None:
        short, long = self.open(), self.open()
        register_old(short)
        register(short, SA)
        self.fails(errno.EINVAL, fcntl.ioctl, short, ENABLE_PKEY)
        request = record(0, LEAF_LID, mad(SMP, 1))
        os.write(short, request[:56] + request[64:])
        self.assertEqual(len(take(short)), 56 + 256)
        fcntl.ioctl(long, ENABLE_PKEY)
        register_old(long)
        os.write(long, request)
        self.assertEqual(len(take(long)), 64 + 256)

    def test_registrations_are_checked(self) -> None:
        fd = self.open()
        for wrong in ({"queue_pair": 2}, {"queue_pair": 0}, {"version": 0x83}, {"rmpp": 2}, {"oui": 0}, {"flags": 2}):
            self.fails(errno.EINVAL, register, fd, VENDOR, **wrong)
        self.fails(errno.EINVAL, register, fd, 0x50)
        self.fails(errno.EINVAL, register, fd, 0x04, rmpp=1)
        self.fails(errno.EINVAL, fcntl.ioctl, fd, UNREGISTER, struct.pack("I", 0))
        self.fails(errno.ENOTTY, fcntl.ioctl, fd, 0x1B09)
        register(self.open(), VENDOR, 1 << GET)
        self.fails(errno.EINVAL, register, fd, VENDOR, 1 << GET)
        self.assertEqual([register(fd, SMP) for _ in range(32)], list(range(32)))
        self.fails(errno.ENOMEM, register, fd, SMP)

    def test_a_bad_write_fails_even_right_after_a_good_one(self) -> None:
        fd = self.open()
        agent, sa = register(fd, DIRECTED), register(fd, SA)
        other_port = mad(DIRECTED, 900)
        other_port[7], other_port[129] = 1, 2
        lost = mad(DIRECTED, 0)
        lost[7], lost[129], lost[130] = 2, 1, 99
        for tid, (code, bad) in enumerate(
            [
                (errno.EINVAL, record(agent, 0xFFFF, mad(DIRECTED, 900)[:35])),
                (errno.EINVAL, record(agent, 0xFFFF, mad(DIRECTED, 900) + b"\0")),
                (errno.EINVAL, record(32, 0xFFFF, mad(DIRECTED, 900))),
                (errno.EIO, record(31, 0xFFFF, mad(DIRECTED, 900))),
                (errno.EINVAL, record(sa, 0xFFFF, mad(DIRECTED, 900))),
                (errno.EINVAL, record(sa, OWN_LID, mad(SA, 900)[:55])),
                (errno.EINVAL, record(agent, 0xFFFF, other_port)),
            ],
            1,
        ):
            lost[15] = tid
            os.write(fd, record(agent, 0xFFFF, lost))
            self.fails(code, os.write, fd, bad)
            self.fails(errno.EINVAL, os.write, fd, record(agent, 0xFFFF, lost))
        fcntl.ioctl(fd, UNREGISTER, struct.pack("I", agent))
        lost[15] = 99
        self.fails(errno.EIO, os.write, fd, record(agent, 0xFFFF, lost))

    def test_an_id_is_free_again_only_while_its_request_has_ended(self) -> None:
        fd = self.open()
        agent = register(fd, SMP)
        for _ in range(3):
            os.write(fd, record(agent, LEAF_LID, mad(SMP, 5)))
            self.assertEqual(low_id(take(fd)), 5)
        unanswered = record(agent, 999, mad(SMP, 5))
        os.write(fd, unanswered)
        self.fails(errno.EINVAL, os.write, fd, unanswered)

    def test_reads_take_one_record_or_leave_it(self) -> None:
        fd = self.open()
        agent = register(fd, SMP)
        self.fails(errno.EAGAIN, os.read, fd, 320)
        os.write(fd, record(agent, LEAF_LID, mad(SMP, 1), timeout=0))
        self.assertEqual(os.writev(fd, [record(agent, LEAF_LID, mad(SMP, 0xDEAD << 48 | n)) for n in (2, 3)]), 640)
        self.fails(errno.EINVAL, take, fd, 319)
        first = take(fd)
        self.assertEqual((len(first), low_id(first), first[67], first[72:74]), (320, 2, GET_RESPONSE, b"\0\0"))
        copy = os.dup(fd)
        self.addCleanup(os.close, copy)
        with select.epoll() as epoll:
            epoll.register(copy, select.EPOLLIN)
            self.assertEqual(len(epoll.poll(30)), 1)
        self.assertEqual(low_id(os.read(copy, 320)), 3)
        self.fails(errno.ESPIPE, os.lseek, fd, 0, 0)

    def test_a_request_is_repeated_and_then_times_out(self) -> None:
        server, client = self.open(), self.open(flags=0)
        register(server, VENDOR, 1 << GET)
        began = time.monotonic()
        os.write(client, record(register(client, VENDOR), OWN_LID, mad(VENDOR, 7), timeout=50, retries=2))
        timeout = os.read(client, 320)
        self.assertGreaterEqual(time.monotonic() - began, 0.15)
        self.assertEqual((len(timeout), status(timeout), timeout[67]), (88, errno.ETIMEDOUT, GET))
        copies = [take(server) for _ in range(3)]
        self.assertEqual({copy[64:88] for copy in copies}, {timeout[64:]})
        self.fails(errno.EAGAIN, os.read, server, 320)
        # A late answer is dropped, and a Get that nobody claims is refused.
        os.write(server, record(0, OWN_LID, copies[0][64:67] + bytes([GET_RESPONSE]) + copies[0][68:], timeout=0))
        os.write(client, record(register(client, 0x0A), OWN_LID, mad(0x0A, 8)))
        refusal = take(client)
        self.assertEqual((low_id(refusal), refusal[68:70]), (8, b"\x00\x0c"))

    def test_a_transfer_is_one_record(self) -> None:
        server, client = self.open(), self.open()
        register(server, VENDOR, 1 << GET)
        os.write(client, record(register(client, VENDOR), OWN_LID, mad(VENDOR, 1)))
        headers, data = bytearray(take(server)[64:104]), os.urandom(1_000_000)
        headers[3], headers[26] = GET_RESPONSE, 1
        os.write(server, record(0, OWN_LID, headers + data, timeout=0))
        start = bytearray(320)
        select.select([client], [], [], 30)
        self.fails(errno.ENOSPC, os.readv, client, [start])
        self.assertEqual((int.from_bytes(start[16:20], sys.byteorder), start[104:]), (1_000_104, data[:216]))
        self.assertEqual(take(client)[104:], data)

        nothing = mad(SA, 2, GET_TABLE, attribute=0x31)
        os.write(client, record(register(client, SA), OWN_LID, nothing))
        self.assertEqual(len(take(client)), 64 + 56)

    def test_one_program_holds_issm(self) -> None:
        self.open("issm0")
        self.fails(errno.EAGAIN, os.open, "/dev/infiniband/issm0", os.O_RDWR | os.O_NONBLOCK)
        self.fails(errno.ENOENT, os.open, "/dev/infiniband/umad1", os.O_RDWR)
        self.assertTrue(Path("/sys/class/infiniband_mad/issm0").is_symlink())

    def test_many_clients_and_one_that_never_reads(self) -> None:
        deaf, *clients = (self.open() for _ in range(201))
        register(deaf, SMP)
        for tid in range(1, 4001):
            os.write(deaf, record(0, LEAF_LID, mad(SMP, tid)))
        for fd in clients:
            os.write(fd, record(register(fd, SMP), LEAF_LID, mad(SMP, fd)))
        self.assertEqual([low_id(take(fd)) for fd in clients], clients)
        self.assertEqual([low_id(take(deaf)) for _ in range(4000)], list(range(1, 4001)))

    def test_a_killed_client_leaves_nothing_behind(self) -> None:
        with subprocess.Popen([sys.executable, __file__, "--flood"], stdout=subprocess.PIPE) as victim:
            assert victim.stdout
            self.assertEqual(victim.stdout.readline(), b"busy\n")
            victim.send_signal(signal.SIGKILL)
        fd = self.open()
        self.open("issm0")
        register(fd, VENDOR, 1 << SEND)
        os.write(fd, record(register(fd, SMP), LEAF_LID, mad(SMP, 5)))
        self.assertEqual(low_id(take(fd)), 5)


def flood() -> None:
    """Holds all that a program can, and sends until it is killed."""
    fd = os.open("/dev/infiniband/umad0", os.O_RDWR)
    os.open("/dev/infiniband/issm0", os.O_RDWR)
    register(fd, VENDOR, 1 << SEND)
    agent = register(fd, SMP)
    for tid in range(1, 100_000):
        os.write(fd, record(agent, NOWHERE if tid % 2 else LEAF_LID, mad(SMP, tid)))
        if tid == 1000:
            print("busy", flush=True)


if __name__ == "__main__":
    if "IBSIMULATE_FOLDER" not in os.environ:
        sys.exit("this is only for a simulated subnet")
    flood() if sys.argv[1:] == ["--flood"] else unittest.main()

"""Small input never buys much memory or work. The kernel enforces the caps, and kills a run that passes one."""

import gzip
import json
import resource
import signal
import struct
import subprocess
import zlib

from harness import BUILD, PROGRAM, Case

MIB = 1 << 20
GIB = 1 << 30
SYN, ACK = 0x02, 0x10
PCAP = struct.pack("<IHHIIII", 0xA1B2C3D4, 2, 4, 0, 0, 262144, 101)
REQUEST = b"GET /global HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n"
RESPONSE = b"HTTP/1.1 101 OK\r\nSec-WebSocket-Extensions: permessage-deflate\r\n\r\n"
LAYER = bytes.fromhex("06000001 050040003000")
INIT = LAYER + b"\2" + bytes(11)
GIANT_PLANE = zlib.compress(bytes(8192 * 8192), 9)


def segment(payload, sequence, flags=0, from_client=False, client=2):
    """A pcap record. The IP length is 0, as under segmentation offload, so the payload can have any size."""
    addresses, ports = ((client, 1), (50000, 80)) if from_client else ((1, client), (80, 50000))
    frame = struct.pack(">I4xBB2xIIHHI4xBB6x", 0x45 << 24, 64, 6, *addresses, *ports, sequence, 0x50, flags) + payload
    return struct.pack("<IIII", 1, 0, len(frame), len(frame)) + frame


def segments(data, sequence, size=60000):
    return b"".join(segment(data[at : at + size], sequence + at) for at in range(0, len(data), size))


def upgraded():
    """The server's next sequence number is len(RESPONSE)."""
    handshake = segment(b"", 2**32 - 1, SYN, from_client=True) + segment(b"", 2**32 - 1, SYN | ACK)
    return PCAP + handshake + segment(REQUEST, 0, from_client=True) + segment(RESPONSE, 0)


def served(data):
    return upgraded() + segments(data, len(RESPONSE))


def frame(payload, first=0x82):
    size = len(payload)
    if size < 126:
        return bytes([first, size]) + payload
    return (struct.pack(">BBH", first, 126, size) if size < 65536 else struct.pack(">BBQ", first, 127, size)) + payload


def sprite(number, side, encoding, payload):
    return struct.pack("<BHHHBI", 8, number, side, side, encoding, len(payload)) + payload + b"\0\0"


def deflated(piece, count):
    """Raw deflate of `piece` many times over, without its end. A full flush lets one block be repeated."""
    packer = zlib.compressobj(9, zlib.DEFLATED, -15)
    return (packer.compress(piece) + packer.flush(zlib.Z_FULL_FLUSH)) * count


class Limits(Case):
    def capped(self, command, content, *, exit, memory=200 * MIB, seconds=10):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

        out, err = self.spritecap(command, self.file("input", content), "--format", "jsonl", exit=exit, preexec_fn=cap)
        self.error = err
        return [json.loads(line) for line in out.splitlines()]

    def codes(self, content, **options):
        return [row["code"] for row in self.capped("validate", content, **options)]

    def test_declared_lengths_take_no_memory(self):
        init = frame(LAYER)
        self.assertEqual(self.codes(served(init + struct.pack(">BBQ", 0x82, 127, GIB)), exit=3), ["capture.cut-off"])
        self.assertEqual(self.codes(served(init + struct.pack(">BBQ", 0x82, 127, GIB + 1)), exit=3), ["limit.payload"])
        self.assertEqual(self.codes(LAYER + struct.pack("<BHHHI", 1, 1, 1, 1, 2**32 - 1), exit=1), ["sprite.truncated"])
        self.assertEqual(self.codes(served(init) + struct.pack("<IIII", 1, 0, GIB, GIB), exit=3), ["capture.damaged"])

    def test_declared_sprite_sizes_take_no_memory(self):
        claims = sprite(1, 8192, 0, b"\x80\x80\x80\x80\x01\x00a") + sprite(2, 8192, 1, zlib.compress(b"a"))
        packet = LAYER + claims * 1000 + sprite(3, 65535, 0, b"a")
        codes = self.codes(packet, exit=1)
        self.assertEqual(set(codes), {"sprite.bad-snappy", "sprite.size-mismatch", "sprite.too-large"})
        self.assertEqual({row["colors"] for row in self.capped("sprites", packet, exit=0)}, {None})

    def test_a_bomb_in_a_small_sprite_is_not_inflated(self):
        bomb = sprite(1, 2, 1, b"\x78\x9c" + deflated(bytes(MIB), 1000))
        self.assertEqual(self.codes(LAYER + bomb * 30, exit=1, seconds=5), ["sprite.size-mismatch"] * 30)

    def test_thousands_of_swaps_of_one_huge_sprite(self):
        plane = zlib.compress(bytes(range(4)) * (1 << 24), 1)
        swaps = (sprite(2 + n, 8192, 3, struct.pack("<HB4I", 1 + n, 3, n, 1, 2, 3)) for n in range(5000))
        packet = LAYER + sprite(1, 8192, 2, struct.pack("<B4I", 3, 0, 1, 2, 3) + plane) + b"".join(swaps)
        self.assertEqual(self.codes(packet, exit=0, memory=64 * MIB), [])
        rows = self.capped("sprites", packet, exit=0)
        self.assertEqual([row["colors"] for row in rows[:6]], [4, 4, 3, 3, 3, 4])
        self.assertEqual(len({row["rgba_crc32"] for row in rows}), 5000)

    def test_swaps_that_take_turns_at_many_sprites(self):
        planes = (sprite(n, 1024, 2, struct.pack("<BI", 0, n) + zlib.compress(bytes(MIB), 1)) for n in range(300))
        swaps = b"".join(sprite(1000 + n, 1024, 3, struct.pack("<HBI", n, 0, n)) for n in range(300))
        self.assertEqual(len(self.capped("sprites", b"".join(planes) + swaps * 100, exit=0)), 30300)

    def test_swaps_do_not_read_their_source_again(self):
        stored = sprite(1, 4096, 2, struct.pack("<BI", 0, 1) + zlib.compress(bytes(16 * MIB), 0))
        swap = sprite(2, 4096, 3, struct.pack("<HBI", 1, 0, 2))
        self.assertEqual(len(self.capped("sprites", stored + swap * 30000, exit=0)), 30001)

    def test_a_packet_may_inflate_to_1_gib_and_no_more(self):
        def inflating_to_1_gib_and(extra):
            bomb = deflated(b"a" * MIB, 1024) + deflated(b"a", extra)
            return served(frame(bomb[:-4], 0xC1) + frame(INIT))

        caps = {"memory": 1700 * MIB, "seconds": 60}
        self.assertEqual(self.codes(inflating_to_1_gib_and(0), exit=0, **caps), [])
        self.assertEqual(self.codes(inflating_to_1_gib_and(1), exit=3, **caps), ["limit.payload"])

    def test_layers_of_compression_share_one_allowance(self):
        def giant(number):
            return sprite(number, 8192, 2, b"\0" + struct.pack("<I", number) + GIANT_PLANE)

        packer = zlib.compressobj(9, zlib.DEFLATED, -15)
        bomb = packer.compress(INIT + b"".join(map(giant, range(300)))) + packer.flush(zlib.Z_SYNC_FLUSH)
        self.assertIn("limit.inflation", self.codes(served(frame(bomb[:-4], 0xC2)), exit=3, seconds=6))

    def test_hundreds_of_tokens_are_looked_for_in_one_pass(self):
        jar = "; ".join(f"sid{n}=aaaaaaaa{n:03}aaaaaaaa" for n in range(512))
        request = REQUEST[:-2] + f"Cookie: {jar}\r\n\r\n".encode()
        capture = served(frame(INIT) + frame(deflated(b"a" * MIB, 8)[:-4], 0xC1))
        capture = capture.replace(segment(REQUEST, 0, from_client=True), segment(request, 0, from_client=True))
        self.assertEqual(self.codes(capture, exit=0, seconds=6), [])

    def test_tables_grow_with_the_ids_in_use(self):
        scattered = LAYER + b"".join(struct.pack("<BHHHIHBH7xH", 1, n, 1, 1, 0, 0, 2, n, n) for n in range(0, 65536, 64))
        one = served(frame(scattered))[len(PCAP) :]
        clients = (one.replace(struct.pack(">H", 50000), struct.pack(">H", 50001 + 2 * n)) for n in range(200))
        self.assertEqual(set(self.codes(PCAP + b"".join(clients), exit=0, memory=100 * MIB)), {"sprite.pixels-missing"})

    def test_diff_proves_thousands_of_swaps_in_one_pass(self):
        def swaps(plane, last_colour):
            base = sprite(0, 8192, 2, b"\0\0\0\0\0" + plane)
            colours = [*range(1, 3000), last_colour]
            return base + b"".join(sprite(1 + n, 8192, 3, struct.pack("<HBI", 0, 0, colour)) for n, colour in enumerate(colours))

        def cap():
            resource.setrlimit(resource.RLIMIT_CPU, (6, 6))

        old, new = self.file("old", swaps(GIANT_PLANE, 0)), self.file("new", swaps(zlib.compress(bytes(8192 * 8192), 1), 9))
        endpoint = self.json("diff", old, new, "--same-pixels", exit=1, preexec_fn=cap)["endpoints"][0]
        self.assertEqual(endpoint["pixels_changed"], 1)

    def test_a_signal_stops_one_endless_packet_and_is_never_exit_0(self):
        path = self.file("input", served(frame(INIT) + frame(deflated(b"\4" * MIB, 30)[:-4], 0xC2)))
        with subprocess.Popen([PROGRAM, "messages", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            child.stdout.read(MIB)
            child.send_signal(signal.SIGINT)
            rest, error = child.communicate()
        self.assertEqual(child.returncode, 3)
        self.assertIn(b"interrupted", error)
        self.assertLess(rest.count(b"\n"), 15 * MIB)

    def test_running_out_of_memory_is_said_plainly(self):
        self.capped("validate", served(frame(deflated(bytes(MIB), 900)[:-4], 0xC2)), exit=2)
        self.assertIn("memory", self.error)

    def test_a_packet_of_many_final_blocks(self):
        blocks = deflated(b"a" * 40000, 1) + b"\x03\x00" * (8 * MIB)
        self.assertEqual(self.codes(served(frame(blocks, 0xC1) + frame(INIT)), exit=0, seconds=5), [])

    def test_a_compressed_capture_is_streamed(self):
        junk = gzip.compress((struct.pack("<IIII", 1, 0, 65520, 65520) + bytes(65520)) * 16)
        self.assertEqual(self.codes(gzip.compress(PCAP) + junk * 400, exit=3, memory=64 * MIB), [])

    def test_half_open_connections(self):
        def syns(count):
            return PCAP + b"".join(segment(b"", n, SYN, from_client=True, client=2 + n) for n in range(count))

        self.assertEqual(self.codes(syns(100_000), exit=3), [])
        self.assertEqual(self.codes(syns(300_000), exit=3), ["limit.connections"])

    def test_out_of_order_bytes_are_held_up_to_a_limit(self):
        ticks = frame(b"\4" * 10 + b"\2" + bytes(11) + (b"\2" + bytes(11)) * 5000) * 2000
        capture = served(frame(LAYER)) + segments(ticks, len(RESPONSE) + len(frame(LAYER)) + 2)
        self.assertEqual(self.codes(capture, exit=3, memory=100 * MIB), ["capture.gap"])

    def test_tiny_segments_in_reverse(self):
        data = frame(INIT) + frame(b"\4" * 200_000)
        backwards = (segment(data[at : at + 1], len(RESPONSE) + at) for at in reversed(range(len(data))))
        self.assertEqual(self.codes(upgraded() + b"".join(backwards), exit=0), [])

    def test_a_search_for_frames_stays_linear(self):
        header = struct.pack(">BBQ", 0x82, 127, MIB)
        trickle = b"".join(segment(b"x", 2 * MIB + len(header) + at) for at in range(300_000))
        self.assertEqual(self.codes(PCAP + segment(bytes(2 * MIB) + header, 0) + trickle, exit=3), [])
        self.assertEqual(self.codes(PCAP + segments(b"\x82\x7e\xff\xf1" * MIB, 0), exit=3), [])

    def test_nesting(self):
        tunnels = b"HTTP/1.1 101 OK\r\nUpgrade: x\r\nConnection: upgrade\r\n\r\n" * 200_000
        self.assertEqual(self.codes(PCAP + segment(tunnels, 0), exit=3), ["limit.nesting"])
        debug = b"\x86\xff\xff\x00\x00" * 100_000
        capture = served(frame(LAYER)) + segment(frame(debug), len(REQUEST), from_client=True)
        self.assertIn("sprite.unknown-type", self.codes(capture, exit=1))


class Worlds(Case):
    def test_a_large_world_needs_little_memory(self):
        subprocess.run([BUILD / "bench-maps", "--write", self.scratch, "500000"], check=True, capture_output=True)
        limit = 48 << 20
        for path in self.scratch.iterdir():
            with self.subTest(path.name):
                self.spritecap("validate", path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)))

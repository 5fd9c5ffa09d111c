"""The committed samples, and the demo server as a plain WebSocket client sees it."""

import json
import socket
import struct
import subprocess
from collections import Counter

from harness import BUILD, SAMPLES, Case


class Samples(Case):
    def pictures(self, path):
        keys = "conn", "packet", "id", "label", "width", "height", "rgba_crc32"
        return [[row[key] for key in keys] for row in self.rows("sprites", path)]

    def test_they_hold_what_the_generator_makes(self):
        """Pixels and not bytes are compared, since compressors differ between versions."""
        subprocess.run([BUILD / "make-samples", self.scratch], check=True)
        for name in "village-0x01.pcap", "village-0x08.pcap", "malformed.pcap":
            self.assertEqual(self.pictures(self.scratch / name), self.pictures(SAMPLES / name))

    def test_the_island_is_sound_and_what_its_generator_makes(self):
        subprocess.run([BUILD / "make-island-game", self.scratch / "island"], check=True)
        made, kept = ([folder / "island.pcap", "--keylog", folder / "island.keys"] for folder in (self.scratch, SAMPLES))
        self.assertEqual(self.rows("validate", *kept), [])
        kinds = [[(row["type"], row["wire_bytes"], row["datagram"]) for row in self.rows("messages", *words)] for words in (made, kept)]
        self.assertEqual(kinds[0], kinds[1])
        self.assertEqual(Counter((kind, datagram) for kind, _, datagram in kinds[1])["entities", True], 89)
        self.assertIn("SSLKEYLOGFILE", self.spritecap("validate", SAMPLES / "island.pcap", exit=3)[0])

    def test_tshark_decrypts_the_island(self):
        """So our writer and our reader do not merely share a mistake."""
        command = ["tshark", "-n", "-r", SAMPLES / "island.pcap", "-o", f"tls.keylog_file:{SAMPLES / 'island.keys'}", "-Tfields", "-equic.dg"]
        theirs = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
        ours = self.rows("messages", SAMPLES / "island.pcap", "--keylog", SAMPLES / "island.keys", "--filter", "datagram")
        self.assertEqual(len(theirs), len(ours))
        self.spritecap("validate", self.file("datagram", bytes.fromhex(theirs[0])[1:]))

    def test_both_villages_are_sound_and_alike(self):
        old, new = SAMPLES / "village-0x01.pcap", SAMPLES / "village-0x08.pcap"
        self.assertEqual(self.rows("validate", old) + self.rows("validate", new), [])
        self.assertEqual(self.pictures(old), self.pictures(new))
        self.assertEqual(
            set(self.json("report", new)["encodings"]),
            {"rgba-snappy", "rgba-deflate", "indexed", "palette-swap", "pixel-free"},
        )

    def test_the_malformed_one_has_its_faults(self):
        codes = Counter(row["code"] for row in self.rows("validate", SAMPLES / "malformed.pcap", exit=1))
        once = "bad-zlib size-mismatch index-out-of-range swap-source-missing truncated unknown-type".split()
        self.assertEqual(codes.pop("sprite.unknown-layer"), 24)
        self.assertEqual(codes, Counter([f"sprite.{code}" for code in once] + ["websocket.abnormal-close"]))


class DemoServer(Case):
    def start(self, *options):
        command = [BUILD / "demo-server", "--port", "0", "--seconds", "60", *options]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.addCleanup(self.server.communicate)
        self.addCleanup(self.server.terminate)
        self.port = int(self.server.stdout.readline().removeprefix("listening on ws://127.0.0.1:").split("/")[0])

    def join(self, first_frames=b""):
        client = socket.create_connection(("127.0.0.1", self.port), timeout=30)
        self.addCleanup(client.close)
        client.sendall(b"GET /global HTTP/1.1\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n" + first_frames)
        return client

    def watch(self, client):
        """Returns the packets, and the server's counts."""
        with client.makefile("rb") as stream:
            self.assertIn(b"Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n", list(iter(stream.readline, b"\r\n")))
            packets = []
            for first, size in iter(lambda: stream.read(2), b""):
                if size > 125:
                    (size,) = struct.unpack(">H", stream.read(2)) if size == 126 else struct.unpack(">Q", stream.read(8))
                payload = stream.read(size)
                if first == 0x82:
                    packets.append(payload)
                else:
                    client.sendall(bytes([0x8A if first == 0x89 else 0x88, 0x80 | size, 0, 0, 0, 0]) + payload)
        return packets, json.loads(self.server.stdout.readline())

    def test_counts_what_it_sends_and_honours_sprites_off(self):
        self.start("--ticks", "3", "--encoding", "0x01")
        for first_frames, encoding in (b"", "rgba-snappy"), (b"\x82\x81\0\0\0\0\x87", "pixel-free"):
            packets, counts = self.watch(self.join(first_frames))
            self.assertEqual((counts["packets"], counts["bytes"]), (4, sum(map(len, packets))))
            self.assertEqual((counts["pongs"], counts["client_packets"]), (1, len(first_frames) // 7))
            self.assertEqual({row["encoding"] for row in self.rows("sprites", self.file("init", packets[0]))}, {encoding})

    def test_serves_clients_side_by_side(self):
        self.start()
        for client in [self.join() for _ in range(3)]:
            self.assertEqual(client.recv(12), b"HTTP/1.1 101")

    def test_pads_play_to_a_rate_with_sound_packets(self):
        self.start("--ticks", "6", "--rate", "32")
        packets, _ = self.watch(self.join())
        self.assertAlmostEqual(sum(map(len, packets[1:])), 1_000_000, delta=50_000)
        self.assertEqual(self.rows("validate", self.file("play", b"".join(packets[:3]))), [])

    def test_ends_by_itself_and_refuses_bad_options(self):
        for options, code in (["--seconds", "0.1"], 0), (["--encoding", "2"], 2), (["--cert", "none"], 2):
            done = subprocess.run([BUILD / "demo-server", "--port", "0", *options], capture_output=True, timeout=30)
            self.assertEqual(done.returncode, code)

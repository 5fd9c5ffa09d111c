"""Output does not depend on the number of cores."""

import gzip
import os
import random
import subprocess

from harness import BUILD, Case
from traffic import CLIENT, SERVER, Capture, frame, har, har_entry, indexed, layer, place, sprite, swap, upgrade


def use_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def ticks(count, seed=0):
    yield layer() + sprite(0) + place(0, 0)
    for tick in range(count):
        yield b"".join(place(n, 0, (tick + seed) % 7, n, on_layer=int(tick % 997 == 5 and n == 3)) for n in range(30))


class Cores(Case):
    def same_on_one_core(self, *arguments, exit=0):
        alone = self.spritecap(*arguments, exit=exit, preexec_fn=use_one_core)
        self.assertEqual(self.spritecap(*arguments, exit=exit), alone)

    def test_sprites(self):
        noise = random.Random(1)

        def art(number):
            plane = bytes(noise.choices(range(9 if number % 41 else 10), k=4096))
            packet = (indexed(number, 64, 64, noise.randbytes(36), plane), swap(number, 64, 64, number - 1, noise.randbytes(36)), sprite(number, "a", 32, 32, plane))[number % 3]
            return packet[:-9] + b"\xff" + packet[-8:] if number % 37 == 2 else packet

        packets = [layer() + sprite(0) + place(0, 0), *(b"".join(art(3 + 12 * tick + n) for n in range(12)) for tick in range(80))]
        capture = self.file("art.pcap", Capture().game(packets).bytes())
        for command, code in (("validate", 1), ("sprites", 0), ("report", 0), ("savings", 0)):
            self.same_on_one_core(command, capture, "--format", "json", exit=code)
        self.assertGreater(len(self.rows("validate", capture, exit=1)), 20)
        self.assertEqual(self.rows("sprites", capture), self.rows("sprites", capture, "--filter", "width > 0"))

    def test_export_and_diff(self):
        noise = random.Random(2)
        pictures = [bytes(noise.choices(range(3), k=16384)) for _ in range(300)]

        def init(name, level, shift):
            sprites = (sprite(n, "art", 64, 64, pictures[n + shift * (n >= 200)], level) for n in range(290))
            return self.file(name, layer() + b"".join(sprites) + place(0, 0))

        old, new = init("old", 1, 0), init("new", 2, 5)
        self.same_on_one_core("diff", old, new, "--same-pixels", "--format", "json", exit=1)
        self.assertEqual(self.json("diff", old, new)["endpoints"][0]["pixels_changed"], 90)
        self.spritecap("export", old, "--sprites", self.scratch / "many")
        self.spritecap("export", old, "--sprites", self.scratch / "one", preexec_fn=use_one_core)
        many, one = ({file.name: file.read_bytes() for file in (self.scratch / name).iterdir()} for name in ("many", "one"))
        self.assertEqual((len(many), many), (290, one))

    def test_faults_of_transports_keep_their_place_among_packets(self):
        pieces = upgrade("/global")
        for number, packet in enumerate(ticks(4000)):
            pieces += [(SERVER, frame(packet))]
            pieces += [(SERVER, frame(b"?", first=0x89)), (CLIENT, frame(b"?", CLIENT, 0x8A))] * (number % 300 == 7)
            pieces += [(SERVER, frame(b"?", first=0x83))] * (number % 700 == 9)
        traffic = Capture().tcp(pieces).udp(b"noise").game(ticks(3000, 1), "/player")
        for name, content in (("plain.pcap", traffic.bytes()), ("zipped.pcap.gz", gzip.compress(traffic.bytes(), 1))):
            capture = self.file(name, content)
            for command, code in (("validate", 1), ("report", 0), ("packets", 0)):
                self.same_on_one_core(command, capture, "--format", "json", exit=code)
        self.assertEqual({row["code"] for row in self.rows("validate", capture, exit=1)}, {"sprite.unknown-layer", "websocket.reserved-opcode"})

    def test_har(self):
        self.same_on_one_core("report", self.file("a.har", har(har_entry(ticks(2000)), har_entry(ticks(2000, 1)))), "--format", "json")

    def test_webtransport(self):
        base = self.file("island", b"")
        subprocess.run([BUILD / "make-island-game", base, "3000", "5"], check=True)
        for command in ("report", "fields", "messages"):
            self.same_on_one_core(command, f"{base}.pcap", "--keylog", f"{base}.keys", "--format", "json")

"""A game author's questions: what to change, what is invisible, what happened when, and who hung up."""

import gzip
import random
import struct
import subprocess
import zlib

from harness import BUILD, SAMPLES, Case
from traffic import CLIENT, INIT, PLAY, SERVER, Capture, encoded, frame, indexed, layer, msgpack, place, sprite, swap, upgrade

CLEAR, GLASS, RED = bytes(4), bytes([0, 0, 255, 128]), bytes([255, 0, 0, 255])


def at_depth(number, sprite_id, x, y, z):
    return struct.pack("<BHhhhBH", 2, number, x, y, z, 0, sprite_id)


def noise(seed, pixels):
    draw = random.Random(seed)
    return b"".join(draw.randbytes(3) + b"\xff" for _ in range(pixels))


class Play(Case):
    def capture(self, packets, **options):
        return self.file("game.pcap", Capture().game(packets, **options).bytes())

    def connection(self, capture):
        return self.json("report", self.file("game.pcap", capture.bytes()))["connections"][0]


class Objects(Play):
    def test_each_reason_for_not_showing(self):
        art = sprite(1) + sprite(2, rgba=CLEAR * 16) + sprite(3, rgba=GLASS * 16) + encoded(4, 4, 4, 0, b"", "bot's")
        art += sprite(5, rgba=(RED + CLEAR * 3) * 4)
        objects = {
            None: at_depth(1, 1, 0, 0, 0) + at_depth(2, 3, 0, 0, 1) + at_depth(3, 1, 20, 20, 9) + place(4, 1, -3, 40),
            "no-sprite": place(10, 99), "no-pixels": place(11, 4), "no-viewport": place(12, 1, on_layer=7),
            "transparent": place(13, 2, 99, 99), "off-viewport": place(14, 1, 64) + place(15, 5, -1, 50), "covered": at_depth(16, 1, 20, 20, 1),
        }  # fmt: skip
        rows = self.rows("objects", self.file("room.bin", layer() + art + b"".join(objects.values())))
        self.assertEqual([row.get("hidden") for row in rows], [why for why, placed in objects.items() for _ in range(len(placed) // 12)])

    def test_an_object_too_small_for_a_shrunk_picture_still_shows(self):
        dots = b"".join(place(n, 1, 5000 + n, 5000) for n in range(20))
        rows = self.rows("objects", self.file("wide.bin", layer(0, 30000, 30000) + sprite(1, "dot", 1, 1) + dots))
        self.assertEqual([row.get("hidden") for row in rows], [None] * 20)

    def test_a_moment_is_a_packet_or_a_time(self):
        capture = self.capture([INIT, *PLAY], step=0.1)
        self.assertEqual([self.rows("objects", capture, *at)[0]["x"] for at in ((), ("--at", 3), ("--at", "0.65s"), ("--at", "650ms"))], [10, 2, 3, 3])
        self.assertIn("5.2s", self.spritecap("objects", capture, "--at", "0.65", exit=2)[1])

    def test_a_world_has_its_later_chunks_and_edits(self):
        def picture(*packets, at=()):
            self.spritecap("export", self.capture(packets, path="/", step=1), "--map", self.scratch / "map.png", *at)
            return (self.scratch / "map.png").read_bytes()

        chunk = lambda x, first=1: {"c": [x, 0, 0], "b": [first] + [1] * 15 + [0] * 4080}
        chunks = lambda *items: gzip.compress(msgpack([[37, list(items), 0]]))
        story = [chunks(chunk(0)), chunks(chunk(16)), msgpack([[34, [{"c": [0, 0, 0], "i": 0}], 1]]), chunks({"c": [16, 0, 0], "rm": True})]
        self.assertEqual(picture(*story, at=("--at", "3.5s")), picture(chunks(chunk(0))))
        self.assertEqual(picture(*story, at=("--at", 3)), picture(chunks(chunk(0, 0), chunk(16))))
        self.assertEqual(picture(*story), picture(chunks(chunk(0, 0))))


class Gaps(Play):
    def stalled(self):
        def pieces():
            yield from upgrade("/global")
            for number, packet in enumerate([INIT, *PLAY, b"", *PLAY]):
                capture.time += {1: 2, 5: 0.3}.get(number, 0)
                yield SERVER, frame(packet)

        capture = Capture()
        return capture.tcp(pieces())

    def test_gaps_are_those_of_play(self):
        gaps = self.connection(self.stalled())["gaps"]
        self.assertAlmostEqual(gaps["median"], 0.04, delta=0.0008)
        self.assertAlmostEqual(gaps["longest"], 0.34)
        rows = self.rows("packets", self.scratch / "game.pcap", "--sort", "gap")
        self.assertEqual(([row["packet"] for row in rows[:2]], rows[-1].get("gap"), len(rows)), ([2, 6], None, 22))

    def test_the_gaps_of_a_fast_game_are_within_one_percent(self):
        gaps = self.connection(Capture().game([INIT, *PLAY], step=1 / 120))["gaps"]
        self.assertAlmostEqual(gaps["median"] * 120, 1, delta=0.01)

    def test_max_gap(self):
        capture = self.file("stall.pcap", self.stalled().bytes())
        self.spritecap("audit", capture, "--max-gap", "350ms")
        self.assertIn("silent for 340 ms before packet 6", self.spritecap("audit", capture, "--max-gap", "200ms", exit=1)[1])

    def test_a_server_that_falls_silent_for_good(self):
        start = upgrade("/global") + [(SERVER, frame(packet)) for packet in (INIT, *PLAY)]
        presses = [(CLIENT, frame(b"\x84\x01", CLIENT))] * 10
        hung = self.file("hung.pcap", Capture().tcp(start + presses).bytes())
        self.assertIn("silent for 400 ms after its last packet", self.spritecap("audit", hung, "--max-gap", "200ms", exit=1)[1])
        closed = start + [(SERVER, frame(b"\x03\xe8", first=0x88))] + presses
        self.spritecap("audit", self.file("closed.pcap", Capture().tcp(closed).bytes()), "--max-gap", "200ms")

    def test_packets_that_the_recording_lost_make_no_gap(self):
        capture = Capture().game([INIT, *PLAY, *PLAY])
        del capture.records[8:18]
        self.spritecap("audit", self.file("lossy.pcap", capture.bytes()), "--max-gap", "100ms", exit=3)


class Ends(Play):
    def test_who_ended_it_and_how(self):
        start = upgrade("/global") + [(SERVER, frame(INIT))]
        kicked = start + [(SERVER, frame(b"\x03\xf0", first=0x88)), (CLIENT, frame(b"\x03\xe8", CLIENT, 0x88))]
        self.assertEqual(self.connection(Capture().tcp(kicked))["end"], {"by": "server", "how": "close", "code": 1008})
        self.assertIn("server closed (1008)", self.spritecap("report", self.scratch / "game.pcap")[0])
        self.assertEqual(self.connection(Capture().tcp(start))["end"], {"by": "client", "how": "fin"})
        self.assertEqual(self.connection(Capture().tcp(start, close=None))["end"], {"by": None, "how": "open"})

    def test_a_pong_answers_the_ping_that_it_repeats(self):
        control = [(SERVER, frame(b"a", first=0x89)), (SERVER, frame(b"b", first=0x89)), (CLIENT, frame(b"b", CLIENT, 0x8A)), (CLIENT, frame(b"x", CLIENT, 0x8A))]
        self.assertEqual(self.connection(Capture().tcp(upgrade("/global") + [(SERVER, frame(INIT))] + control))["pings"], {"sent": 2, "unanswered": 1})

    def test_a_refused_upgrade_is_a_warning(self):
        refusal = [upgrade("/player?token=s3cret")[0], (SERVER, b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")]
        (row,) = self.rows("validate", self.file("refused.pcap", Capture().tcp(refusal).game([INIT, *PLAY]).bytes()))
        self.assertEqual((row["code"], row["severity"]), ("websocket.refused", "warning"))
        self.assertRegex(str(row), "'/player' with status 403")
        self.assertNotIn("s3cret", str(row))


class Savings(Play):
    def saved(self, *packets):
        return {row["change"]: row["saved_bytes"] for row in self.json("savings", self.capture(packets))["savings"]}

    def test_deflate_is_what_zlib_gives(self):
        packets = [INIT, *(b"".join(place(n, 1, x) for n in range(30)) for x in range(20))]
        packer = zlib.compressobj(6, wbits=-15)
        expected = sum(len(packet) - len(packer.compress(packet) + packer.flush(zlib.Z_SYNC_FLUSH)) + 4 for packet in packets)
        self.assertEqual(self.saved(*packets)["permessage-deflate"], expected)

    def test_deflate_is_not_advised_where_it_is_on(self):
        pieces = upgrade("/global", "Sec-WebSocket-Extensions: permessage-deflate\r\n") + [(SERVER, frame(packet)) for packet in [INIT, *PLAY * 9]]
        self.assertNotIn("permessage-deflate", self.spritecap("savings", self.file("on.pcap", Capture().tcp(pieces).bytes()))[0])

    def test_a_definition_is_used_by_an_object_that_is_there_or_by_a_swap(self):
        unused, replaced = sprite(7, "spare"), sprite(8, "early")
        start = INIT + unused + replaced + indexed(2, 1, 1, RED, b"\0") + swap(3, 1, 1, 2, GLASS) + place(3, 3)
        saved = self.saved(start, sprite(1, "hero", rgba=GLASS * 16) + sprite(8, "late", rgba=RED * 16) + place(8, 8))
        self.assertEqual(saved["never-placed"], len(unused) + len(replaced))

    def test_crop_same_pixels_and_unchanged_objects(self):
        core = noise(1, 16)
        padded = b"".join(b"".join(bytes([x, y, x ^ y, 0]) for x in range(12)) + core[16 * y : 16 * y + 16] for y in range(4))
        framed, copy = sprite(2, "cog 2", 16, 4, padded), sprite(3, "twin", rgba=bytes([1, 0, 0, 255]) * 16, level=1)
        saved = self.saved(INIT + framed + copy, place(1, 1), b"\4" + place(1, 1))
        self.assertEqual((saved["crop"], saved["same-pixels"], saved["unchanged-objects"]), (len(framed) - len(sprite(2, "cog 2", rgba=core)), len(copy), 24))
        self.assertIn("'cog #'", self.spritecap("savings", self.scratch / "game.pcap")[0].replace("\n  ", " "))

    def test_encode_is_what_repack_saves(self):
        village = SAMPLES / "village-0x01.pcap", "--conn", 1
        repack = self.json("repack", *village, "--all")
        expected = sum(part["old_bytes"] - part["new_bytes"] for part in (repack, repack["play"]))
        self.assertIn(("encode", expected), [(row["change"], row["saved_bytes"]) for row in self.json("savings", *village)["savings"]])
        self.assertGreater(repack["endpoints"][0]["zlib_bytes"], repack["endpoints"][0]["new_bytes"])


class Budgets(Play):
    def audit(self, budgets, *more, player=INIT + sprite(2, "big", 16, 16, noise(2, 256)), **options):
        capture = Capture().game([INIT, *PLAY]).game([player, *PLAY], "/player?name=a")
        return self.spritecap("audit", self.file("two.pcap", capture.bytes()), "--budgets", self.file("budgets.txt", budgets), *more, **options)

    def test_each_line_judges_its_own_connections(self):
        self.audit("\ufeff# sizes\r\n--path /global --max-init 200  # viewers\r\n\r\n--path /player \\\r\n  --max-init 2kB --require 'label == \"big\"'")
        out, err = self.audit("--path /global --max-init 2kB # viewers\r--path /player --max-init 200\n", "--format", "markdown", exit=1)
        self.assertTrue(out.startswith("**FAILED**"), out)
        self.assertIn("line 2: conn 2 /player: the init", err)

    def test_a_line_that_matches_nothing_is_no_pass(self):
        self.assertIn("line 1", self.audit("--path /playr --allow sprite.id-collision", exit=3)[1])

    def test_mistakes_name_their_line(self):
        for mistake in ("--max-innit 1", "--keylog keys", "--require 'label", "game.pcap", "--deny 'type == nonsense'", "--same-pixels", "--budgets x"):
            self.assertIn("line 3", self.audit(f"--max-init 1MB\n\n{mistake}\n", exit=2)[1])
        self.assertIn("no budgets", self.audit("# none\n", exit=2)[1])
        self.assertIn("UTF-16", self.audit("--max-init 1MB".encode("utf-16"), exit=2)[1])

    def test_a_line_allows_findings_only_on_its_own_connections(self):
        faulty = INIT + b"\x7f"
        self.audit("--path /player --allow sprite.unknown-type", player=faulty)
        self.audit("--path /global --allow sprite.unknown-type", player=faulty, exit=1)

    def test_several_urls_are_one_input(self):
        server = subprocess.Popen([BUILD / "demo-server", "--port", "0", "--seconds", "60"], stdout=subprocess.PIPE, text=True)
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        viewer = server.stdout.readline().split()[-1]
        urls, baseline = (viewer, viewer.rsplit("/", 1)[0] + "/player"), self.scratch / "init.pcap"
        self.spritecap("export", *urls, "--init", baseline)
        self.assertEqual([e["path"] for e in self.json("diff", baseline, *urls, "--max-growth", "50%")["endpoints"]], ["/global", "/player"])
        self.spritecap("audit", *urls, "--budgets", self.file("budgets.txt", "--path /global --max-init 1MB\n--path /player --max-init 1"), exit=1)
        self.spritecap("audit", viewer, baseline, exit=2)

import random
import struct
import zlib

from harness import SAMPLES, Case

VILLAGE = SAMPLES / "village-0x01.pcap"
LAYER = b"\x06\x00\x00\x01\x05\x00\x80\x00\x80\x00"
OBJECT = b"\x02" + struct.pack("<HhhhBH", 1, 0, 0, 0, 0, 1)
FACTS = ("id", "label", "width", "height", "rgba_crc32")


def sprite(id, tint, label=b"", payload=None):
    dice = random.Random(1)
    rgba = b"".join(bytes([dice.randrange(16), tint, 0, 255]) for _ in range(48 * 32))
    payload = zlib.compress(rgba, 0) if payload is None else payload
    return struct.pack("<BHHHBI", 8, id, 48, 32, 1, len(payload)) + payload + struct.pack("<H", len(label)) + label


class Repack(Case):
    def facts(self, path, *args):
        return [[row[key] for key in FACTS] for row in self.rows("sprites", path, *args)]

    def test_a_raw_packet_gives_a_raw_packet(self):
        source = self.file("init.bin", LAYER + sprite(1, 0, b"map") + OBJECT + sprite(2, 9))
        out = self.scratch / "out.bin"
        report = self.json("repack", source, "-o", out)
        self.assertEqual((report["old_bytes"], report["new_bytes"]), (source.stat().st_size, out.stat().st_size))
        swap = report["endpoints"][0]["sprites"][1]
        self.assertEqual((swap["new_bytes"], swap["source"], swap["reason"]), (81, 1, "a recolouring of 1 'map'"))
        self.assertEqual(self.facts(out), self.facts(source))
        self.assertEqual(self.rows("validate", out), [])

    def test_a_capture_gives_a_baseline(self):
        out = self.scratch / "out.pcap"
        report = self.json("repack", VILLAGE, "-o", out)
        self.assertLess(report["new_bytes"], report["old_bytes"] / 2)
        connections = self.json("report", out)["connections"]
        self.assertEqual([c["init"]["bytes"] for c in connections], [e["new_bytes"] for e in report["endpoints"]])
        self.spritecap("diff", VILLAGE, out, "--same-pixels", "--same-labels")
        self.assertEqual(self.json("repack", out)["old_bytes"], report["new_bytes"])
        self.assertLessEqual(self.json("repack", VILLAGE, "--best")["new_bytes"], report["new_bytes"])

    def test_rows_add_up_and_fit_a_terminal(self):
        labels = [b"", b"\x1b[2J", "\u5730\u56f3".encode() * 40, b"x" * 500, b"last"]
        source = self.file("init.bin", LAYER + b"".join(sprite(i, i, label) for i, label in enumerate(labels)))
        text, _ = self.spritecap("repack", source, "--top", 4)
        self.assertNotIn("\x1b", text)
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
        rows = [[int(n.replace(",", "")) for n in line.split()[-4:-1]] for line in text.splitlines() if line.endswith("%")]
        self.assertEqual(len(rows), 7)
        self.assertEqual([sum(column) for column in zip(*rows[:-1])], rows[-1])
        self.assertEqual(rows[-1][0], source.stat().st_size)

    def test_labels_stay_text_in_markdown(self):
        source = self.file("init.bin", LAYER + sprite(1, 0, b"a|b<i>\n") + sprite(2, 1))
        text, _ = self.spritecap("repack", source, "--format", "markdown")
        cells = {line.replace("\\|", "").count("|") for line in text.splitlines() if line.startswith("|")}
        self.assertEqual(cells, {8})
        self.assertNotIn("<i>", text)

    def test_all_measures_play(self):
        play = self.json("repack", VILLAGE, "--all")["play"]
        whole = self.json("report", VILLAGE)["encodings"]
        self.assertTrue(0 < play["new_bytes"] <= play["old_bytes"] < sum(e["wire_bytes"] for e in whole.values()))
        self.assertNotIn("play", self.json("repack", VILLAGE))

    def test_a_malformed_init_is_measured_but_not_written(self):
        source = self.file("bad.bin", LAYER + sprite(1, 0) + sprite(2, 0, payload=b"junk") + b"\x55")
        self.assertIn("sprite.bad-zlib", self.spritecap("repack", source)[1])
        out = self.file("out.bin", b"older")
        self.assertIn("malformed", self.spritecap("repack", source, "-o", out, exit=2)[1])
        self.assertEqual(out.read_bytes(), b"older")

    def test_an_incomplete_init_is_exit_3(self):
        cut = self.file("cut.pcap", VILLAGE.read_bytes()[:6000])
        out = self.scratch / "out.pcap"
        self.spritecap("repack", cut, "-o", out, exit=3)
        self.assertFalse(out.exists())

    def test_the_input_is_not_overwritten(self):
        source = self.file("init.bin", LAYER + sprite(1, 0))
        self.spritecap("repack", source, "-o", source, exit=2)
        self.assertEqual(source.read_bytes(), LAYER + sprite(1, 0))

    def test_the_old_layout_becomes_v1(self):
        old = struct.pack("<BHHH", 1, 1, 40, 40) + bytes(i % 17 for i in range(1600))
        source, out = self.file("v0.bin", LAYER + old + OBJECT), self.scratch / "out.bin"
        self.assertIn("sprite-v0", self.spritecap("repack", source, "-o", out)[1])
        self.assertEqual(self.facts(out, "--as", "sprite-v1"), self.facts(source))

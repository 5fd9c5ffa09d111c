import csv
import io
import random
import zlib

from harness import SAMPLES, Case
from traffic import indexed, layer, place, sprite, swap

VILLAGE = SAMPLES / "village-0x08.pcap"
HOSTILE = [b"\x1b[2J\x07", b"=1+1", b'a,"b"\nc', b"|<b>@you`*", b"\xff\xc2\x9b\xe2\x80\xae", b"../../x"]


class Rows(Case):
    def setUp(self):
        super().setUp()
        noise = random.Random(2).randbytes
        art = [sprite(n, f"art {n}", n, 8, noise(n * 32)) for n in (3, 1, 20, 2)]
        self.packet = self.file("packet", layer() + b"".join(art) + sprite(9, "map") + place(1, 20, x=-4))

    def ids(self, *args):
        return [row["id"] for row in self.rows("sprites", self.packet, *args)]

    def test_sorting_and_top(self):
        self.assertEqual(self.ids(), [3, 1, 20, 2, 9])
        self.assertEqual(self.ids("--sort", "id"), [1, 2, 3, 9, 20])
        self.assertEqual(self.ids("--sort", "id:desc", "--top", 2), [20, 9])
        self.assertEqual(self.ids("--top", 1), [20])
        self.assertEqual(self.ids("--sort", "label:desc"), [9, 3, 20, 2, 1])

    def test_top_is_the_start_of_the_whole_sort(self):
        everything = self.rows("messages", VILLAGE, "--sort", "x:desc")
        self.assertEqual(self.rows("messages", VILLAGE, "--sort", "x:desc", "--top", 7), everything[:7])
        self.assertNotIn("x", everything[-1])

    def test_groups_fold_digits_and_add_up(self):
        groups = self.rows("sprites", self.packet, "--group-by", "label")
        self.assertEqual([(g["label"], g["count"], g["raw_bytes"]) for g in groups], [("art #", 4, 26 * 32), ("map", 1, 64)])
        self.assertEqual(sum(g["wire_bytes"] for g in self.rows("messages", self.packet, "--group-by", "type")), self.packet.stat().st_size)

    def test_filters(self):
        for expression, ids in {
            "label == 'art *' && width >= 3": [3, 20],
            "!(label ~ art*) || id == 1": [1, 9],
            "wire_bytes > 0.5kB": [20],
            "id == 1 || id == 2 && id == 3": [1],
            "not source and label != \"art ?\"": [20, 9],
        }.items():
            self.assertEqual(self.ids("--filter", expression), ids, expression)
        (row,) = self.rows("messages", self.packet, "--filter", "x < 0 && sprite_label == 'art 20'")
        self.assertEqual((row["type"], row["sprite_id"]), ("define-object", 20))

    def test_a_mistake_in_a_filter_is_pointed_at(self):
        for expression, column, says in [
            ("id > 1 && wyre_bytes > 1", 10, "wire_bytes"),
            ("encoding == indexd", 12, "palette-swap"),
            ("wire_bytes > lots", 13, "10kB"),
            ("(id == 1", 8, r"\)"),
            ("label == 'art", 9, "not closed"),
        ]:
            lines = self.spritecap("sprites", self.packet, "--filter", expression, exit=2)[1].splitlines()
            self.assertRegex(lines[0], says)
            self.assertEqual(lines[1:], ["  " + expression, "  " + " " * column + "^"])

    def test_formats_agree(self):
        rows = self.rows("sprites", VILLAGE)
        self.assertEqual(self.json("sprites", VILLAGE), rows)
        table = list(csv.DictReader(io.StringIO(self.spritecap("sprites", VILLAGE, "--format", "csv")[0])))
        self.assertEqual([(int(r["id"]), r["label"]) for r in table], [(r["id"], r["label"]) for r in rows])
        for name, extra in (("text", 1), ("markdown", 2)):
            self.assertEqual(len(self.spritecap("sprites", VILLAGE, "--format", name)[0].splitlines()), len(rows) + extra)

    def test_facts_of_small_and_large_swaps(self):
        noise = random.Random(3)
        for side in (8, 200):
            plane = bytes(noise.choices(range(40), k=side * side))
            palettes = [noise.randbytes(4 * 50), noise.randbytes(4) * 40, bytes(4) + noise.randbytes(4 * 255)]
            packet = indexed(1, side, side, palettes[0], plane) + swap(2, side, side, 1, palettes[1]) + swap(1, side, side, 2, palettes[2])
            pixels = [[palette[4 * i : 4 * i + 4] for i in plane] for palette in palettes]
            got = [(row["colors"], row["rgba_crc32"]) for row in self.rows("sprites", self.file("a", packet))]
            self.assertEqual(got, [(len(set(each)), zlib.crc32(b"".join(each))) for each in pixels])


class WireText(Case):
    def setUp(self):
        super().setUp()
        self.packet = self.file("packet", layer() + b"".join(sprite(n, label) for n, label in enumerate(HOSTILE)))

    def test_no_control_reaches_any_output(self):
        other = self.file("other", layer())
        commands = [[name, self.packet] for name in ("report", "sprites", "messages", "validate")] + [["diff", other, self.packet]]
        for command in commands:
            for name in ("text", "markdown", "json"):
                self.assertNotRegex(self.spritecap(*command, "--format", name)[0], "[\x00-\x09\x0b-\x1f\x9b\u202e]")

    def test_csv_has_no_formula_and_a_line_a_row(self):
        out, _ = self.spritecap("sprites", self.packet, "--format", "csv")
        self.assertEqual(len(out.splitlines()), 1 + len(HOSTILE))
        self.assertEqual([row["label"] for row in csv.DictReader(io.StringIO(out))][1:3], ["'=1+1", 'a,"b"\\nc'])

    def test_markdown_is_inert(self):
        self.assertIn(r"\|&lt;b&gt;@&#8203;you\`\*", self.spritecap("sprites", self.packet, "--format", "markdown")[0])

    def test_json_keeps_the_text(self):
        self.assertEqual([row["label"] for row in self.rows("sprites", self.packet)], [b.decode(errors="replace") for b in HOSTILE])

    def test_file_names_are_plain(self):
        self.spritecap("export", self.packet, "--sprites", self.scratch / "out")
        names = [path.name for path in (self.scratch / "out").iterdir()]
        self.assertEqual(len(names), len(HOSTILE))
        for name in names:
            self.assertRegex(name, r"^\d{5}(-[A-Za-z0-9]+)*\.c1p1o\d+\.png$")

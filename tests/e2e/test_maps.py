"""Maps through the commands: rows, findings, diffs, pictures, and maps inside traffic."""

import base64
import gzip
import json
import struct
import subprocess
from collections import Counter

from harness import BUILD, SAMPLES, Case

MAPS = SAMPLES / "maps"
ISLANDS = {
    "island.json": "hytopia-map",
    "island.chunks": "hytopia-chunks-json",
    "island.mcb1.bin": "hytopia-mcb1",
    "island.varint.json": "hytopia-varint",
    "island.hytchunk.bin": "hytopia-hytchunk",
    "island.packet.bin": "hytopia-wire",
}


def island_blocks():
    """The island as Python reads it: position -> (id, rotation)."""
    blocks = json.loads((MAPS / "island.json").read_text())["blocks"]
    return {
        tuple(map(int, key.split(","))): (value["i"], value["r"]) if isinstance(value, dict) else (value, 0)
        for key, value in blocks.items()
    }


def har(path, body=None, packets=()):
    entry = {
        "startedDateTime": "2024-01-01T00:00:00.000Z",
        "request": {"method": "GET", "url": f"{'ws' if packets else 'http'}://game.test{path}"},
        "response": {"status": 101 if packets else 200, "content": {}},
    }
    if body:
        entry["response"]["content"] = {"text": base64.b64encode(body).decode(), "encoding": "base64"}
    if packets:
        entry["_webSocketMessages"] = [
            {"type": "receive", "time": 1704067200 + 2 * i, "opcode": 2, "data": base64.b64encode(packet).decode()}
            for i, packet in enumerate(packets)
        ]
    return json.dumps({"log": {"version": "1.2", "entries": [entry]}})


class Rows(Case):
    def test_every_format_holds_the_same_island(self):
        blocks = island_blocks()
        for name, map_format in ISLANDS.items():
            with self.subTest(name):
                (row,) = self.rows("maps", MAPS / name)
                self.assertEqual((row["format"], row["blocks"], row["valid"]), (map_format, len(blocks), True))
                self.assertEqual(row["histogram"], Counter(str(block) for block, _ in blocks.values()))
                self.assertEqual(row["chunks"], len({tuple(axis >> 4 for axis in at) for at in blocks}))
                self.assertEqual(row["bounds"], {"min": list(map(min, zip(*blocks))), "max": list(map(max, zip(*blocks)))})
                self.assertEqual(self.rows("validate", MAPS / name), [])

    def test_layers_have_their_sizes(self):
        text = (MAPS / "island.varint.json").read_bytes()
        data = json.loads(text)["data"]
        packed = gzip.compress(text)
        (row,) = self.rows("maps", "-", stdin=packed)
        self.assertEqual(
            [(layer["name"], layer["bytes"]) for layer in row["layers"][:4]],
            [("gzip", len(packed)), ("JSON", len(text)), ("base64", len(data)), ("Brotli", len(base64.b64decode(data)))],
        )
        self.assertEqual(row["by_name"]["water"], row["histogram"]["70"])

    def test_text_fits_80_columns_and_has_the_histogram(self):
        for path in MAPS.iterdir():
            for command in ("maps", "report"):
                with self.subTest(path=path.name, command=command):
                    out, _ = self.spritecap(command, path)
                    self.assertLessEqual(max(map(len, out.splitlines())), 80)
                    self.assertIn("layer", out)
        self.assertRegex(self.spritecap("report", MAPS / "island.varint.json")[0], r"(?s)base64.*Brotli.*varints.*water")

    def test_messages_has_a_row_for_each_chunk(self):
        for name in ("island.mcb1.bin", "island.packet.bin"):
            rows = [row for row in self.rows("messages", MAPS / name) if row["type"] == "chunk"]
            self.assertEqual(sum(row["blocks"] for row in rows), len(island_blocks()))

    def test_names_from_a_map_cannot_reach_the_terminal(self):
        path = self.file("evil.json", json.dumps({"blockTypes": [{"id": 1, "name": "\x1b[2J"}], "blocks": {"0,0,0": 1}}))
        self.assertIn("\\x1b[2J", self.spritecap("maps", path)[0])

    def test_types_replace_the_games_codes(self):
        units = MAPS / "units.txt"
        self.assertEqual(self.rows("maps", units)[0]["fallbacks"], {"HOVR": "RECN", "DRGN": None})
        client = self.file("client.txt", "INFT TANK ARTY HOVR WYRM\n")
        self.assertEqual(self.rows("maps", units, "--types", client)[0]["fallbacks"], {"MECH": "INFT", "DRGN": "WYRM"})
        self.assertIn("line 1", self.spritecap("maps", units, "--types", self.file("bad.txt", "<html>"), exit=2)[1])

    def test_a_body_and_a_packet_are_read_like_a_file(self):
        chunks = (MAPS / "island.chunks").read_bytes()
        for text in (har("/world", body=chunks), har("/world", packets=[chunks])):
            (row,) = self.rows("maps", self.file("map.har", text))
            self.assertEqual((row["path"], row["blocks"]), ("/world", len(island_blocks())))


class Verdicts(Case):
    def test_a_cut_file_fails_in_every_format(self):
        for name in ISLANDS:
            with self.subTest(name):
                content = (MAPS / name).read_bytes()
                rows = self.rows("validate", self.file(name, content[: len(content) * 3 // 4]), exit=1)
                self.assertEqual([row["severity"] for row in rows], ["error"])

    def test_an_error_page_is_no_map(self):
        page = self.file("map.chunks", "<!DOCTYPE html><title>404 Not Found</title>")
        self.spritecap("validate", page, exit=2)
        (row,) = self.rows("validate", page, "--as", "hytopia-chunks-json", exit=1)
        self.assertEqual(row["code"], "map.bad-json")

    def test_a_packet_can_be_read_as_a_map(self):
        packed = (MAPS / "island.packet.bin").read_bytes()
        for content in (packed, gzip.decompress(packed)):
            for extra in ((), ("--as", "hytopia-wire"), ("--as", "hytopia")):
                (row,) = self.rows("maps", self.file("packet", content), *extra)
                self.assertEqual(row["by_name"]["planks"], row["histogram"]["200"])

    def test_a_limit_is_not_a_pass(self):
        count = 262145
        content = b"MCB1" + struct.pack("<I", count) + b"".join(struct.pack("<iiiI", x, 0, 0, 0) for x in range(count))
        (row,) = self.rows("validate", self.file("many.bin", content), exit=3)
        self.assertEqual(row["code"], "limit.map")

    def test_the_init_of_a_hytopia_connection_has_a_budget(self):
        packet = (MAPS / "island.packet.bin").read_bytes()
        game = self.file("game.har", har("/", packets=[packet, bytes.fromhex("93269002")]))
        (connection,) = self.json("report", game)["connections"]
        self.assertEqual((connection["protocol"], connection["init"]["bytes"]), ("hytopia", len(packet)))
        self.spritecap("audit", game, "--max-init", len(packet))
        self.spritecap("audit", game, "--max-init", len(packet) - 1, exit=1)


class Diffs(Case):
    def test_formats_differ_only_in_size_and_lost_rotations(self):
        rotated = sum(rotation > 0 for _, rotation in island_blocks().values())
        for name in ISLANDS:
            with self.subTest(name):
                lost = rotated if name in ("island.chunks", "island.mcb1.bin") else 0
                document = self.json("diff", MAPS / "island.json", MAPS / name, "--same-content", exit=int(lost > 0))
                self.assertEqual(document["blocks"], {"added": 0, "removed": 0, "changed": lost})

    def test_changes_have_their_places(self):
        old = self.file("old.json", json.dumps({"blocks": {"0,0,0": 1, "1,0,0": 1}}))
        new = self.file("new.json", json.dumps({"blocks": {"0,0,0": 2, "-20,5,0": 1, "-20,6,0": 1}}))
        document = self.json("diff", old, new)
        self.assertEqual(document["blocks"], {"added": 2, "removed": 1, "changed": 1})
        self.assertEqual(document["bounds"], {"min": [-20, 0, 0], "max": [1, 6, 0]})
        self.assertIn("0,0,0: block 1 became block 2", self.spritecap("diff", old, new)[0])
        self.assertRegex(self.spritecap("diff", old, new, "--format", "markdown")[0], r"\| -32,0,0 +\| +2 \|")

    def test_growth_is_gated(self):
        small, large = MAPS / "island.hytchunk.bin", MAPS / "island.varint.json"
        growth = large.stat().st_size - small.stat().st_size
        self.spritecap("diff", small, large, "--max-growth", growth)
        self.spritecap("diff", small, large, "--max-growth", growth - 1, exit=1)
        self.spritecap("diff", large, small, "--max-growth", "0%")

    def test_the_two_layouts_of_a_tile_map_are_the_same(self):
        self.spritecap("diff", MAPS / "river-columns.json", MAPS / "river-rows.json", "--same-content")

    def test_unlike_things_are_refused(self):
        self.assertIn("tile map", self.spritecap("diff", MAPS / "island.json", MAPS / "river-rows.json", exit=2)[1])
        self.spritecap("diff", MAPS / "island.json", SAMPLES / "village-0x01.pcap", exit=3)

    def test_a_cut_map_is_never_the_same_as_itself(self):
        cut = self.file("cut.bin", (MAPS / "island.mcb1.bin").read_bytes()[:5000])
        self.spritecap("diff", cut, cut, "--same-content", exit=1)


class Pictures(Case):
    def size_of(self, source):
        target = self.scratch / "map.png"
        self.spritecap("export", source, "--map", target)
        return struct.unpack(">II", target.read_bytes()[16:24])

    def test_export_draws_both_kinds(self):
        self.assertEqual(self.size_of(MAPS / "island.chunks"), (512, 512))
        self.assertEqual(self.size_of(MAPS / "river-rows.json"), (12 * 48, 8 * 48))

    def test_a_table_has_no_picture(self):
        self.spritecap("export", MAPS / "units.txt", "--map", self.scratch / "map.png", exit=2)
        self.assertEqual(list(self.scratch.iterdir()), [])


class Samples(Case):
    def test_the_generator_gives_the_checked_in_content(self):
        subprocess.run([BUILD / "make-maps", self.scratch], check=True)
        self.assertEqual(sorted(p.name for p in self.scratch.iterdir()), sorted(p.name for p in MAPS.iterdir()))
        for path in self.scratch.iterdir():
            self.spritecap("diff", path, MAPS / path.name, "--same-content")

import random

from harness import SAMPLES, Case
from traffic import CLIENT, SERVER, Capture, indexed, layer, place, sprite, swap

OLD, NEW = SAMPLES / "village-0x01.pcap", SAMPLES / "village-0x08.pcap"


def art(number, label, seed, side=8, level=6):
    return sprite(number, label, side, side, random.Random(seed).randbytes(4) * (side * side), level)


class Diff(Case):
    def diff(self, old, new, *args, exit=0):
        return self.json("diff", self.file("old", old), self.file("new", new), *args, exit=exit)

    def test_each_change_has_its_reason_and_the_total_adds_up(self):
        old = layer() + b"".join(art(n, f"s{n}", n) for n in range(1, 8))
        new = layer(width=99) + art(1, "s1", 1) + art(2, "s2", 2, side=9) + art(3, "s3", 3, level=0) + art(4, "s4", 44)
        new += art(5, "five", 5) + art(60, "s6", 6) + art(8, "s8", 8) + place(1, 1)
        (endpoint,) = self.diff(old, new)["endpoints"]
        reasons = {item.get("id", item.get("type")): item["changes"] for item in endpoint["items"]}
        expected = {2: "resized", 3: "re-encoded", 4: "repainted", 5: "relabelled", 60: "moved", 7: "removed", 8: "added", "define-object": "added"}
        self.assertEqual(reasons, {key: [reason] for key, reason in expected.items()})
        self.assertEqual(sum(item["new_bytes"] - item["old_bytes"] for item in endpoint["items"]), len(new) - len(old))
        self.assertEqual((endpoint["added"], endpoint["removed"], endpoint["pixels_changed"]), (2, 2, 2))
        self.assertIn("99x64", endpoint["layers"][0])
        table = self.spritecap("diff", self.scratch / "old", self.scratch / "new", "--top", 2)[0].split("WHY\n")[1]
        *rows, total = [int(line.split()[0].replace(",", "")) for line in table.splitlines()]
        self.assertEqual((len(rows), sum(rows)), (3, total))

    def test_shifted_ids_are_moves_even_when_labels_repeat(self):
        old, new = (layer() + b"".join(art(n + shift, "tile", n) for n in range(5)) for shift in (0, 1))
        items = self.diff(old, new)["endpoints"][0]["items"]
        self.assertEqual([(item["old_id"], item["id"], item["changes"]) for item in items], [(n, n + 1, ["moved"]) for n in range(5)])

    def test_a_sprite_is_followed_to_another_id_and_encoding(self):
        for side in (8, 300):
            plane = bytes(random.Random(side).choices(range(2), k=side * side))
            day, night = b"\1\2\3\xff\4\5\6\xff", b"\7\7\7\xff\0\0\0\xff"
            old = layer()
            for number, (label, palette) in enumerate((("day", day), ("night", night))):
                old += sprite(number, label, side, side, b"".join(palette[4 * index : 4 * index + 4] for index in plane))
            for tint, changes in ((night, ["moved", "re-encoded"]), (night[:-1] + b"\xfe", ["added"])):
                new = layer() + indexed(1, side, side, day, plane, "day") + swap(2, side, side, 1, tint, "night")
                items = {item["id"]: item["changes"] for item in self.diff(old, new)["endpoints"][0]["items"]}
                self.assertEqual((items[1], items[2]), (["moved", "re-encoded"], changes))

    def test_a_change_of_encoding_is_proved_lossless(self):
        self.spritecap("diff", OLD, NEW, "--path", "/global", "--same-pixels", "--same-labels", "--max-growth", 0)
        self.assertIn("map dusk", self.spritecap("diff", NEW, OLD, "--max-growth", "5%", exit=1)[0])

    def test_gates_and_ignore(self):
        old = layer() + art(1, "map", 1)
        new = old + art(2, "debug 1", 2)
        growth = len(new) - len(old)
        self.diff(old, new, "--max-growth", growth)
        for gate in (["--max-growth", growth - 1], ["--same-pixels"], ["--same-labels"]):
            self.assertIn("debug 1", self.diff(old, new, *gate, exit=1)["faults"][0])
            self.diff(old, new, *gate, "--ignore", "debug *")

    def test_what_was_not_seen_does_not_pass(self):
        init = [layer() + art(1, "map", 1) + place(1, 1), place(1, 1)]
        one, two = Capture().game(init), Capture().game(init).game([(CLIENT, b"\x87"), *init])
        self.diff(one.bytes(), two.bytes())
        self.assertIn("sprites off", self.diff(one.bytes(), two.bytes(), "--max-growth", "5%", exit=3)["unseen"][0])
        self.diff(one.bytes(), Capture().game(init[:1], close=None).bytes(), exit=3)
        self.diff(one.bytes(), one.bytes(), "--same-content", exit=3)


class DiffOfDownloads(Case):
    def downloads(self, name, *files):
        pieces = []
        for file in files:
            body = (SAMPLES / "maps" / file).read_bytes()
            pieces += [(CLIENT, b"GET /%s HTTP/1.1\r\n\r\n" % file.encode()), (SERVER, b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))]
        return self.file(name, Capture().tcp(pieces).bytes())

    def test_a_gate_does_not_pass_over_a_second_map(self):
        same = self.downloads("same", "island.hytchunk.bin", "island.hytchunk.bin")
        mixed = self.downloads("mixed", "island.hytchunk.bin", "island-grown.hytchunk.bin")
        self.spritecap("diff", same, same, "--same-content")
        self.assertIn("different maps", self.spritecap("diff", same, mixed, "--same-content", exit=3)[0])
        self.spritecap("diff", same, mixed, "--same-content", "--path", "/island.hytchunk.bin")


class Audit(Case):
    def setUp(self):
        super().setUp()
        self.init = layer() + art(1, "map", 1, side=64, level=0) + art(2, "hero", 2) + place(1, 1)
        self.capture = Capture().game([self.init] + [place(1, 2, x=n) for n in range(60)])
        self.path = self.file("a", self.capture.bytes())

    def test_budgets_hold_at_the_limit_and_break_past_it(self):
        large = len(art(1, "map", 1, side=64, level=0))
        budgets = [("init", len(self.init), "1 'map'"), ("packet", len(self.init), "1 'map'"), ("sprite", large, "1 'map'"), ("rate", 25 * 12, "objects")]
        for name, size, culprit in budgets:
            self.assertEqual(self.json("audit", self.path, f"--max-{name}", size)["result"], "pass")
            self.assertIn(culprit, self.json("audit", self.path, f"--max-{name}", size - 1, exit=1)["faults"][0])

    def test_the_proxy_limit_is_on_unless_lifted(self):
        path = self.file("big", Capture().game([layer() + art(1, "map", 1, side=513, level=0) + place(1, 1)]).bytes())
        self.assertIn("1,048,576", self.spritecap("audit", path, exit=1)[0])
        self.spritecap("audit", path, "--max-packet", "none")
        self.spritecap("audit", path, "--max-packet", "none", "--fail-on", "warning", exit=1)
        self.spritecap("audit", path, "--max-packet", "none", "--fail-on", "warning", "--allow", "sprite.packet-*")

    def test_require_and_deny(self):
        self.spritecap("audit", self.path, "--require", "label == hero", "--deny", "type == define-sprite")
        self.spritecap("audit", self.path, "--require", "label == villain", exit=1)
        self.assertIn("2 messages match", self.spritecap("audit", self.path, "--deny", "encoding == rgba-*", exit=1)[0])

    def test_a_gap_is_neither_a_pass_nor_a_failure(self):
        del self.capture.records[6]
        path = self.file("gap", self.capture.bytes())
        self.assertEqual(self.json("audit", path, "--require", "label == hero", exit=3)["result"], "incomplete")
        self.assertRegex(self.spritecap("audit", path, "--max-init", "1MB", exit=3)[0], "max-init .* not all seen")
        self.spritecap("export", path, "--init", self.scratch / "baseline", exit=3)
        self.assertFalse((self.scratch / "baseline").exists())

    def test_a_hytopia_init_names_its_largest_message(self):
        self.assertIn("largest message is 'chunks'", self.json("audit", SAMPLES / "maps/island.packet.bin", "--max-init", "1kB", exit=1)["faults"][0])

    def test_a_rate_needs_play(self):
        self.spritecap("audit", self.file("raw", self.init), "--max-rate", "1MB", exit=3)


class Export(Case):
    def test_a_baseline_is_repeatable_and_has_no_secrets(self):
        first, second = self.scratch / "first", self.scratch / "second"
        self.spritecap("export", NEW, "--init", first, "--show-secrets")
        self.spritecap("export", first, "--init", second)
        self.assertEqual(first.read_bytes(), second.read_bytes())
        self.assertNotIn(b"token", first.read_bytes())
        endpoints = self.json("diff", first, NEW, "--max-growth", 0, "--same-pixels")["endpoints"]
        self.assertEqual([(e["path"], e["sprites_off"], e["items"]) for e in endpoints], [("/global", False, []), ("/player", False, []), ("/player", True, [])])

    def test_stored_files_of_the_first_release_still_open(self):
        stored = SAMPLES.parent / "tests/stored"
        inits = [(c["path"], c["sprites_off"], c["init"]["bytes"], c["init"]["complete"]) for c in self.json("report", stored / "baseline-1.pcap")["connections"]]
        merged = self.json("report", "--merge", stored / "report-1.json")["paths"]
        self.assertEqual(sorted(inits), sorted((p["path"], p["sprites_off"], p["inits"]["largest"], True) for p in merged))
        self.assertEqual(len(inits), 3)

    def test_stored_files_of_release_0_2_still_open(self):
        stored = SAMPLES.parent / "tests/stored"
        for protocol, size in (("hytopia", 2220), ("websocket", 2205)):
            baseline = stored / f"baseline-1-{protocol}.pcap"
            check = self.json("audit", baseline, "--as", protocol, "--max-init", size)["checks"][0]
            self.assertEqual(check["worst"], size)
        parts = self.json("report", "--merge", stored / "report-1.json", stored / "report-1-fields.json")
        self.assertEqual(self.json("report", "--merge", stored / "merged-1.json"), parts)
        self.assertEqual([path["protocol"] for path in parts["paths"]].count("hytopia"), 1)
        checks = self.json("audit", stored / "baseline-1.pcap", "--budgets", stored / "budgets.txt")["checks"]
        self.assertEqual([check["line"] for check in checks if "line" in check], [2, 2, 3, 3, 4])

    def test_packets_and_scene(self):
        self.spritecap("export", NEW, "--conn", 1, "--packets", self.scratch / "p", "--scene", self.scratch / "s.png", "--at", 1)
        (connection,) = self.json("report", NEW, "--conn", 1)["connections"]
        self.assertEqual(sum(p.stat().st_size for p in (self.scratch / "p").glob("*server*")), connection["server_packets"]["bytes"])
        self.spritecap("export", NEW, "--scene", self.scratch / "last.png")
        self.spritecap("export", OLD, "--scene", self.scratch / "old.png")
        first, last, old = ((self.scratch / name).read_bytes() for name in ("s.png", "last.png", "old.png"))
        self.assertTrue(first.startswith(b"\x89PNG"))
        self.assertNotEqual(first, last)
        self.assertEqual(last, old)
        self.assertIn("only", self.spritecap("export", NEW, "--scene", self.scratch / "s.png", "--at", 9999, exit=2)[1])

    def test_an_input_is_never_overwritten(self):
        path = self.file("a", NEW.read_bytes())
        (self.scratch / "link").symlink_to(path)
        for args in (["export", path, "--init", self.scratch / "link"], ["report", path, "-w", path], ["diff", path, NEW, "-w", path]):
            self.assertIn("overwrite", self.spritecap(*args, exit=2)[1])
        self.assertEqual(path.read_bytes(), NEW.read_bytes())

import json
import random

from harness import SAMPLES, Case
from traffic import CLIENT, SERVER, Capture, frame, layer, place, sprite, upgrade

VILLAGE = SAMPLES / "village-0x08.pcap"


class Report(Case):
    def test_counts_are_those_that_were_sent(self):
        init, tick = layer() + sprite(1) + place(1, 1), place(1, 1)
        capture = Capture().game([init, tick, (CLIENT, b"\x84\x01"), sprite(1)])
        report = self.json("report", self.file("a", capture.bytes()))
        (connection,) = report["connections"]
        self.assertEqual(connection["server_packets"]["bytes"], len(init + tick + sprite(1)))
        self.assertEqual(connection["client_packets"]["wire_bytes"], 8)
        self.assertEqual(connection["messages"]["define-object"], {"count": 2, "bytes": 24, "sent_bytes": 24})
        self.assertEqual((connection["init"]["bytes"], connection["init"]["complete"]), (len(init), True))
        self.assertEqual(connection["init"]["seconds"], 0.04)
        self.assertEqual(connection["waste"]["resent_sprite_bytes"], len(sprite(1)))
        self.assertEqual(report["encodings"]["rgba-deflate"]["raw_bytes"], 2 * 64)

    def test_text_fits_80_columns(self):
        wide = Capture().game([layer() + sprite(1, "界" * 300) + place(1, 1, on_layer=9)], path="/" + "p" * 300)
        for path in (*SAMPLES.glob("*.pcap"), self.file("wide", wide.bytes())):
            for line in self.spritecap(path, env={"LANG": "C.UTF-8"})[0].splitlines():
                self.assertLessEqual(len(line) + line.count("界"), 80, line)

    def test_many_small_sprites_outrank_one_large(self):
        noise = random.Random(1).randbytes
        cogs = b"".join(sprite(n, f"cog {n}", rgba=noise(64)) for n in range(10, 110))
        packet = layer() + place(1, 10) + sprite(1, "map", 20, 20, noise(1600)) + cogs
        labels = self.json("report", self.file("a", packet))["labels"]
        self.assertEqual([(row["label"], row["sprites"], row["objects"]) for row in labels], [("cog #", 100, 1), ("map", 1, 0)])

    def test_a_fault_of_every_tick_is_one_line(self):
        path = self.file("a", Capture().game([layer() + place(n, 1, on_layer=5) for n in range(30)]).bytes())
        out, _ = self.spritecap("validate", path, exit=1)
        self.assertEqual(len(out.splitlines()), 2)
        self.assertIn("sprite.unknown-layer, 30 times, first at conn 1, frame 5, packet 1, offset 10", out)
        self.assertEqual(len(self.rows("validate", path, exit=1)), 30)

    def test_a_cut_packet_excuses_only_what_it_may_have_defined(self):
        packets = [layer() + sprite(1), b"\x2a" + bytes(2) + layer(3), place(1, 1, on_layer=3), place(2, 1, on_layer=4)]
        rows = self.rows("validate", self.file("a", Capture().game(packets).bytes()), exit=1)
        self.assertEqual([(row["code"], row["packet"]) for row in rows], [("sprite.unknown-type", 2), ("sprite.unknown-layer", 4)])

    def test_secrets_are_hidden_unless_asked_for(self):
        path = self.file("a", Capture().game([layer() + place(1, 1)], path="/player?name=ada&token=hunter2&hunter3").bytes())
        for command in (["report"], ["report", "--format", "json"], ["audit"], ["diff", path]):
            self.assertNotIn("hunter", "".join(self.spritecap(*command, path)))
        self.assertEqual(self.json("report", path)["connections"][0]["path"], "/player?name=ada&token=***&***")
        self.assertIn("token=hunter2", self.json("report", path, "--show-secrets")["connections"][0]["path"])

    def test_another_servers_faults_count_only_without_a_game(self):
        broken = upgrade("/chat") + [(SERVER, frame(b"hi", first=0x81)), (SERVER, frame(b"", first=0x83))]
        alone, beside = Capture().tcp(broken), Capture().tcp(broken, port=9090).game([layer() + sprite(1) + place(1, 1)])
        self.assertEqual([row["severity"] for row in self.rows("validate", self.file("a", alone.bytes()), exit=1)], ["error"])
        self.assertEqual([row["severity"] for row in self.rows("validate", self.file("b", beside.bytes()))], ["note"])
        self.spritecap("audit", self.file("b", beside.bytes()))

    def test_conn_and_path_choose_connections(self):
        ids = lambda *args: [c["id"] for c in self.json("report", VILLAGE, *args)["connections"]]
        self.assertEqual((ids(), ids("--conn", 2), ids("--path", "/player")), ([1, 2, 3], [2], [2, 3]))
        self.assertIn("--path", self.spritecap("validate", VILLAGE, "--path", "/globl", exit=3)[0])


class Merge(Case):
    def report_file(self, name, capture, encoding="utf-8"):
        return self.file(name, self.spritecap("report", capture, "--format", "json")[0].encode(encoding))

    def test_reports_add_up_by_path_and_merge_again(self):
        a, b = self.report_file("a", VILLAGE), self.report_file("b", SAMPLES / "village-0x01.pcap", "utf-16")
        viewers = [json.loads(f.read_bytes())["connections"][0] for f in (a, b)]
        merged = self.json("report", "--merge", a, b)
        (path,) = [row for row in merged["paths"] if row["path"] == "/global"]
        self.assertEqual(path["connections"], 2)
        self.assertEqual(path["server_packets"]["bytes"], sum(c["server_packets"]["bytes"] for c in viewers))
        self.assertEqual([path["inits"]["smallest"], path["inits"]["largest"]], [c["init"]["bytes"] for c in viewers])
        again = self.json("report", "--merge", self.file("m", json.dumps(merged)), a)
        self.assertEqual(again, self.json("report", "--merge", a, b, a))

    def test_other_files_are_refused_by_name(self):
        for content, why in [("[1]", "not the output"), ('{"schema": 2, "connections": []}', "schema 2"), ('{"a"', "line 1")]:
            self.assertRegex(self.spritecap("report", "--merge", self.file("odd", content), exit=2)[1], f"odd .*{why}")

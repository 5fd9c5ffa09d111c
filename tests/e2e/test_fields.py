"""Names, fields and sizes as sent, for Hytopia and for games in JSON, MessagePack and Socket.IO."""

import gzip
import json
import zlib

from harness import SAMPLES, Case
from traffic import CLIENT, SERVER, Capture, frame, msgpack, text_frame, upgrade

ISLAND = (SAMPLES / "island.pcap", "--keylog", SAMPLES / "island.keys")
CHUNKS = [37, [{"c": [0, 0, 0], "b": [1] * 4096}], 0]


def compact(value):
    return json.dumps(value, separators=(",", ":"))


class Documents(Case):
    def texts(self, *texts, name="game.pcap"):
        pieces = [text_frame(text if isinstance(text, str) else compact(text)) for text in texts]
        return self.file(name, Capture().tcp(upgrade("/game") + pieces).bytes())

    def packed(self, *values, path="/game"):
        return self.file("packed.pcap", Capture().game(map(msgpack, values), path).bytes())

    def sums(self, *args):
        return {row["field"]: (row["count"], row["value_bytes"], row["key_bytes"]) for row in self.rows("fields", *args)}

    def names(self, *args):
        return [row.get("name") for row in self.rows("messages", *args)]


class Fields(Documents):
    def test_json_is_summed_by_path(self):
        sums = self.sums(self.texts(*[{"type": "move", "units": [{"x": 100}, {"x": 5}]}] * 2))
        self.assertEqual(sums["move.units"], (2, 2 * len('[{"x":100},{"x":5}]'), 2 * len('"units":')))
        self.assertEqual(sums["move.units[].x"], (4, 8, 4 * len('"x":')))

    def test_msgpack_is_summed_by_path(self):
        sums = self.sums(self.packed(*[["move", {"units": [{"x": 1.5}, {"x": 5}]}]] * 3))
        self.assertEqual(sums["move.units[].x"], (6, 30, 12))

    def test_own_bytes_count_each_byte_once(self):
        message = {"type": "move", "units": [{"x": 100, "tags": ["a", "b"]}, {}], "at": {"tick": 7}}
        self.assertEqual(sum(row["own_bytes"] for row in self.rows("fields", self.texts(message))), len(compact(message)))

    def test_many_keys_in_one_place_fold(self):
        players = lambda count: self.sums(self.texts(*({"t": "a", "by": {f"p{n}": {"x": 1}}} for n in range(count))))
        self.assertIn("a.by.p255.x", players(256))
        self.assertEqual({field: sums[0] for field, sums in players(257).items() if field.endswith("x")}, {"a.by.*.x": 257})

    def test_keys_stay_text(self):
        capture = self.texts({"type": "=a\x1b[2J", "\x07|<b>": 1})
        for command in ("report", "fields", "messages"):
            self.assertNotRegex(self.spritecap(command, capture)[0], "[\x07\x1b]")
        self.assertNotIn("<b>", self.spritecap("report", capture, "--format", "markdown")[0].replace("\\<", ""))
        self.assertNotIn(",=a", self.spritecap("fields", capture, "--format", "csv")[0])

    def test_the_report_names_the_costliest_on_its_first_screen(self):
        lines = self.spritecap("report", self.texts(*[{"type": "move", "angle": 0.123456789012345}] * 20))[0].splitlines()[:24]
        self.assertIn("move.angle", lines[next(n for n, line in enumerate(lines) if "COSTLIEST FIELDS" in line) + 1])
        self.assertRegex("\n".join(lines), r"move +20 +[\d.]+ k?B/s")


class Names(Documents):
    def test_where_a_name_is_found(self):
        capture = self.texts({"event": "b", "type": "a"}, {"op": 7}, {"t": 7}, ["c", 1], [3, {}], {"what": "d"})
        self.assertEqual(self.names(capture), ["a", "7", None, "c", "3", None])
        self.assertEqual(self.names(capture, "--name-key", "what")[-1], "d")

    def test_socket_io_events_own_their_attachments(self):
        pieces = [text_frame('0{"sid":"s3cr3t-s3cr3t"}'), text_frame('451-/room,7["map",{"num":0}]'), (SERVER, frame(b"pixels")), text_frame("2")]
        capture = self.file("io.pcap", Capture().tcp(upgrade("/socket.io/") + pieces).bytes())
        self.assertEqual(self.names(capture), [None, "map", "map", None])
        self.assertEqual(self.json("report", capture)["connections"][0]["content"], "socket.io")
        self.assertNotIn("s3cr3t", self.spritecap("messages", capture)[0])
        self.assertIn("s3cr3t", self.spritecap("messages", capture, "--show-secrets")[0])

    def test_content_decides_and_not_the_path(self):
        connection = self.json("report", self.packed(*[{"type": "move", "x": 1}] * 4, path="/player"))["connections"][0]
        self.assertEqual((connection["protocol"], connection["content"], connection["names"]["move"]["count"]), ("websocket", "msgpack", 4))

    def test_other_bytes_keep_their_sizes(self):
        capture = self.file("other.pcap", Capture().game([b"\x0a\x05hello\x10\x01"] * 4, "/game").bytes())
        connection = self.json("report", capture)["connections"][0]
        self.assertEqual((connection["content"], connection["messages"]["binary"]["bytes"]), (None, 36))
        self.assertEqual(self.rows("fields", capture), [])


class AsSent(Documents):
    def test_what_was_sent_decides_the_rank(self):
        packer = zlib.compressobj(wbits=-15)
        texts = [compact({"type": "dull", "v": "a" * 9000}), compact({"type": "busy", "v": list(range(300))})]
        sent = [(packer.compress(text.encode()) + packer.flush(zlib.Z_SYNC_FLUSH))[:-4] for text in texts]
        pieces = upgrade("/game", "Sec-WebSocket-Extensions: permessage-deflate\r\n") + [(SERVER, frame(data, first=0xC1)) for data in sent]
        capture = self.file("deflate.pcap", Capture().tcp(pieces).bytes())
        self.assertEqual([row["sent_bytes"] for row in self.rows("messages", capture)], [len(data) for data in sent])
        self.assertRegex(self.spritecap("report", capture)[0], r"(?s)INFLATED +AS SENT.*\nbusy.*\ndull.*after permessage-deflate")

    def test_no_grouping_counts_bytes_twice(self):
        sent = sum(side["bytes"] for c in self.json("report", *ISLAND)["connections"] for side in (c["server_packets"], c["client_packets"]))
        for key in ("type", "from"):
            self.assertAlmostEqual(sum(row.get("sent_bytes") or 0 for row in self.rows("messages", *ISLAND, "--group-by", key)), sent, delta=sent / 100)


class Hytopia(Documents):
    def session(self, *packets):
        return self.file("hytopia.pcap", Capture().game([gzip.compress(msgpack([CHUNKS])), *packets], "/").bytes())

    def test_keys_have_meanings_and_undefined_values_a_cost(self):
        capture = self.session(msgpack([[38, [{"i": 1, "p": [1, 2, 3], "r": ...}], 1]]))
        rows = {row["field"]: row for row in self.rows("fields", capture)}
        self.assertEqual((rows["entities[].p"]["meaning"], rows["entities[].r"]["undefined_bytes"]), ("position", 3))

    def test_each_message_of_a_batch_has_its_own_fields(self):
        batch = [[38, [{"i": n, "p": [1, 2, 3]} if n % 3 else {"i": n}], n] for n in range(9)]
        capture = self.session(msgpack(batch), msgpack(batch[::-1]))
        wanted = ("--filter", 'fields == "* entities[].p *"')
        self.assertEqual([row["tick"] for row in self.rows("messages", capture, *wanted)], [1, 2, 4, 5, 7, 8, 8, 7, 5, 4, 2, 1])
        self.assertEqual(self.json("audit", capture, "--deny", wanted[1], exit=1)["checks"][-1]["matches"], 12)

    def test_the_report_has_the_rows_of_maps(self):
        self.assertEqual(self.json("report", *ISLAND)["maps"], self.rows("maps", *ISLAND))

    def test_known_keys_are_checked(self):
        for packet in ([[38, [{"p": [1, 2, 3]}], 1]], [[38, [{"i": 1, "p": [1, 2]}], 1]], [[38, [{"i": 1}], -1]]):
            self.assertEqual([row["code"] for row in self.rows("validate", self.session(msgpack(packet)), exit=1)], ["hytopia.bad-field"])
        self.spritecap("validate", self.session((CLIENT, msgpack([1, {"cp": "up"}]))), exit=1)
        self.spritecap("validate", self.session(msgpack([[38, [{"i": 1, "new": "key"}], 1]])))

    def test_a_baseline_keeps_no_connection_id(self):
        packets = [msgpack([[116, {"i": "0f1e2d3c-4b5a"}]]), gzip.compress(msgpack([CHUNKS])), msgpack([[38, [{"i": 1}], 1]])]
        self.spritecap("export", self.file("id.pcap", Capture().game(packets, "/").bytes()), "--init", self.scratch / "init.pcap")
        self.assertNotIn(b"0f1e2d3c", (self.scratch / "init.pcap").read_bytes())

    def test_secrets_are_masked_inside_gzip_and_no_size_changes(self):
        token = "Zk3v9QpL7xW2mN8rT5yB"
        content = msgpack([[116, {"i": "0f1e2d3c-4b5a"}], [41, {"u": f"/menu?t={token}"}], CHUNKS])
        for level in (1, 9):
            packets = [gzip.compress(content, level), msgpack([[38, [{"i": 1}], 1]])]
            capture = self.file("id.pcap", Capture().game(packets, f"/?sessionToken={token}").bytes())
            self.spritecap("export", capture, "--packets", self.scratch / "packets")
            saved = min((self.scratch / "packets").iterdir()).read_bytes()
            self.assertEqual(gzip.decompress(saved), content.replace(token.encode(), b"*" * 20).replace(b"0f1e2d3c-4b5a", b"*" * 13))
            self.assertEqual(len(saved), len(packets[0]))
            self.spritecap("export", capture, "--packets", self.scratch / "packets", "--show-secrets")
            self.assertEqual(min((self.scratch / "packets").iterdir()).read_bytes(), packets[0])


class Gates(Documents):
    def build(self, name, **more):
        return self.texts({"type": "hello"}, {"type": "world", "units": [{"x": 1, **more}] * 50}, *[{"type": "move"}] * 10, name=name)

    def test_a_gate_must_be_asked_for(self):
        capture = self.build("old.pcap")
        self.assertIn("--as websocket", "".join(self.spritecap("audit", capture, "--max-init", "1kB", exit=3)))
        self.assertEqual(self.json("report", capture, "--as", "websocket")["connections"][0]["init"]["packets"], 2)
        self.spritecap("audit", capture, "--as", "websocket", "--max-init", "1kB")
        self.spritecap("audit", capture, "--as", "websocket", "--max-init", "100", exit=1)

    def test_diff_names_the_field_that_grew(self):
        baseline = self.scratch / "init.pcap"
        self.spritecap("export", self.build("old.pcap"), "--as", "websocket", "--init", baseline)
        out, _ = self.spritecap("diff", baseline, self.build("new.pcap", skin="gold"), "--as", "websocket", "--max-growth", "5%", exit=1)
        self.assertIn("world.units[].skin", out)

    def test_a_session_that_began_on_polling_has_no_whole_init(self):
        pieces = [text_frame("2probe", CLIENT), text_frame("3probe"), *[text_frame('42["move",1]')] * 10]
        capture = self.file("io.pcap", Capture().tcp(upgrade("/socket.io/") + pieces).bytes())
        self.spritecap("audit", capture, "--as", "websocket", "--max-init", "1MB", exit=3)

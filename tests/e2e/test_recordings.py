"""What people really record gives the same result as a clean capture."""

import base64
import json
import os
import struct
import subprocess

from harness import SAMPLES, Case
from traffic import CLIENT, INIT, PLAY, SERVER, START, TUNNELS, Capture, frame, har, har_entry, record, sprite, time_of, upgrade

PACKETS = [INIT + sprite(2, "wide", 40, 40, level=0), *PLAY]


class Recordings(Case):
    def facts(self, content, *options):
        path = self.file("input", content)
        self.assertEqual(self.rows("validate", path, *options), [])
        return [(each["path"], each["server_packets"], each["init"]["bytes"]) for each in self.json("report", path, *options)["connections"]]

    def assert_as_clean(self, content, *options):
        self.assertEqual(self.facts(content, *options), self.facts(Capture().game(PACKETS).bytes()))


class Networks(Recordings):
    def test_tunnels(self):
        for name, wrap in TUNNELS.items():
            with self.subTest(name):
                self.assert_as_clean(Capture().game(PACKETS).edit(wrap).bytes())
        self.assert_as_clean(Capture().game(PACKETS).edit(TUNNELS["vxlan"]).edit(TUNNELS["ip in ip"]).bytes())

    def test_a_tunnel_in_fragments(self):
        capture, pieces = Capture().game(PACKETS).edit(TUNNELS["vxlan"]), []
        for number, each in enumerate(capture.records):
            head, body = each[16:36], each[36:]
            for at in range(0, len(body), 512):
                flags = at // 8 | (0x2000 if at + 512 < len(body) else 0)
                part = body[at : at + 512]
                pieces.append(record(time_of(each), struct.pack(">HHHH", 0x4500, 20 + len(part), number, flags) + head[8:] + part))
        capture.records = pieces
        self.assert_as_clean(capture.bytes())

    def test_tunnels_past_the_limit_are_missing(self):
        deep = Capture().game(PACKETS)
        for _ in range(9):
            deep.edit(TUNNELS["ip in ip"])
        self.assertIn("past a limit", self.spritecap("validate", self.file("a", deep.game(PACKETS).bytes()), exit=3)[0])

    def behind_nat(self, capture, end=SERVER, address=(172, 17, 0, 2), port=80, hops=0):
        """Each frame twice, once with another address and port for one end. The server's side of the NAT has that one."""
        records = []
        for each in capture.records:
            from_server = each[36:38] == struct.pack(">H", 8080)
            address_at, port_at = (28, 36) if from_server == (end == SERVER) else (32, 38)
            translated = bytearray(each)
            translated[address_at : address_at + 4] = address
            translated[port_at : port_at + 2] = struct.pack(">H", port)
            translated[24] += hops if from_server else -hops
            records += [bytes(translated), each] if from_server else [each, bytes(translated)]
        capture.records = records
        return capture

    def test_both_sides_of_a_nat_are_one_connection(self):
        capture = self.behind_nat(Capture().game(PACKETS))
        self.assert_as_clean(capture.bytes())
        del capture.records[9], capture.records[11]  # each side fills the other's gap
        self.assert_as_clean(capture.bytes())

    def masqueraded(self, capture, hops):
        return self.behind_nat(capture, CLIENT, (10, 0, 0, 7), 1234, hops).bytes()

    def test_a_nat_may_change_the_clients_port(self):
        self.assert_as_clean(self.masqueraded(Capture().game(PACKETS), hops=1))

    def test_clients_with_equal_numbers_and_bytes_are_no_nat(self):
        self.assertEqual(len(self.facts(self.masqueraded(Capture().game(PACKETS), hops=0))), 2)

    def test_equal_numbers_with_other_bytes_are_two_connections(self):
        one, other = self.behind_nat(Capture().game(PACKETS, "/a")), self.behind_nat(Capture().game(PACKETS, "/b"))
        one.records = [a if bytes([172, 17, 0, 2]) in a[28:36] else b for a, b in zip(one.records, other.records)]
        self.assertEqual(sorted(path for path, _, _ in self.facts(one.bytes())), ["/a", "/b"])

    def test_two_sights_that_come_to_differ_are_not_passed(self):
        capture = self.behind_nat(Capture().game(PACKETS))
        capture.records[-5] = capture.records[-5][:-1] + b"\x55"
        self.assertIn("seen twice", self.spritecap("validate", self.file("a", capture.bytes()), exit=3)[0])

    def test_proxy_headers(self):
        (_, request), *rest = upgrade("/global") + [(SERVER, frame(packet)) for packet in PACKETS]
        for header in (b"PROXY TCP4 192.0.2.1 192.0.2.2 50000 80\r\n", b"\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x10" + bytes(16)):
            for pieces in ([header + request], [header, request], [header[:3], header[3:20], header[20:] + request]):
                self.assert_as_clean(Capture().tcp([(CLIENT, piece) for piece in pieces] + rest).bytes())

    def test_a_filter_on_another_systems_loopback(self):
        def as_ipv6(datagram):
            header = struct.pack(">IHBB", 6 << 28, len(datagram) - 20, 6, 64) + (bytes(15) + b"\1") * 2
            return struct.pack("<I", 30) + header + datagram[20:]

        capture = Capture().game(PACKETS).game([b"\x09"], port=9090).edit(as_ipv6)
        self.assert_as_clean(capture.bytes(link_type=0), "-f", "tcp port 8080")


class Files(Recordings):
    def test_a_second_that_looks_like_a_magic_number(self):
        for second in (0x4D3CB2A1, 0xA1B2C3D4, 0x0A0D0D0A):
            capture = Capture().game(PACKETS)
            capture.records = [record(time_of(each) - START + second, each[16:]) for each in capture.records]
            self.assert_as_clean(capture.bytes())

    def test_zstd_that_starts_with_a_skippable_frame(self):
        packed = subprocess.run(["zstd", "-c"], input=Capture().game(PACKETS).bytes(), capture_output=True, check=True).stdout
        self.assert_as_clean(struct.pack("<III", 0x184D2A50, 4, len(packed)) + packed)

    def simple_blocks(self, snap, declared):
        def block(kind, body):
            body += b"\xff" * (-len(body) % 4)
            return struct.pack("<II", kind, len(body) + 12) + body + struct.pack("<I", len(body) + 12)

        head = block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1)) + block(1, struct.pack("<HHI", 101, 0, declared))
        frames = (each[16:] for each in Capture().game(PACKETS).records)
        return head + b"".join(block(3, struct.pack("<I", len(each)) + each[:snap]) for each in frames)

    def test_the_padding_of_a_simple_block_is_no_data(self):
        self.assert_as_clean(self.simple_blocks(9999, 0))
        for snap, declared in [(1437, 1437), (1433, 0)]:
            rows = self.rows("validate", self.file("a", self.simple_blocks(snap, declared)), exit=3)
            self.assertEqual([row["code"] for row in rows], ["capture.snap-length"])
        self.spritecap("audit", self.file("a", self.simple_blocks(9999, 0)), "--max-rate", 10, exit=3)

    def test_dumps_with_repeated_lines(self):
        packet = self.file("packet", INIT + sprite(2, "-" * 201))
        wanted = self.rows("sprites", packet)
        dumps = [subprocess.run(["od", *how.split(), packet], capture_output=True, check=True).stdout for how in ("-tx1", "-Ax -tx1z", "-Ad -tx1", "-tx2")]
        self.assertTrue(all(b"\n*\n" in dump for dump in dumps))
        for dump in dumps:
            self.assertEqual(self.rows("sprites", self.file("dump", dump)), wanted)
        lines = dumps[0].splitlines(keepends=True)
        self.assertIn("line 2", self.spritecap("sprites", self.file("dump", b"".join(lines[:1] + lines[2:])), exit=2)[1])
        octal = subprocess.run(["od", packet], capture_output=True, check=True).stdout
        self.assertIn("od -t x1", self.spritecap("sprites", self.file("dump", octal), exit=2)[1])

    def test_the_map_shapes_that_the_engines_load(self):
        def facts(document):
            row = self.rows("maps", self.file("map", json.dumps(document)))[0]
            return {key: row.get(key) for key in ("format", "valid", "blocks", "width", "properties")}

        varint = json.loads((SAMPLES / "maps/island.varint.json").read_text())
        self.assertEqual(facts({key: varint[key] for key in ("data", "bounds", "options") if key in varint}), facts(varint))
        chunks = SAMPLES / "maps/island.hytchunk.bin"
        cache = facts({"format": "hytopia.worldmap.chunk-cache", "data": base64.b64encode(chunks.read_bytes()).decode()})
        self.assertEqual((cache["format"], cache["valid"], cache["blocks"]), ("hytopia-hytchunk", True, self.rows("maps", chunks)[0]["blocks"]))
        self.assertEqual((facts({"blockTypes": []})["valid"], facts({"blockTypes": []})["blocks"]), (True, 0))
        columns = json.loads((SAMPLES / "maps/river-columns.json").read_text())
        longer = {"mpw": "mapWidth", "mph": "mapHeight", "prps": "properties"}
        self.assertEqual(facts({longer.get(key, key): value for key, value in columns.items()}), facts(columns))


class Playwright(Recordings):
    def attached(self, name):
        entry = har_entry(PACKETS)
        lines = "".join(json.dumps({**each, "time": each["time"] * 1000}) + "\n" for each in entry.pop("_webSocketMessages"))
        entry["response"]["content"] = {"size": -1, "_file": name}
        page = {"startedDateTime": "2023-11-14T23:13:19.500+01:00", "request": {"url": "http://localhost:8080/"}, "response": {"status": 200}}
        (self.scratch / "har").mkdir(exist_ok=True)
        return self.file("har/game.har", har(page, entry)), lines

    def test_messages_beside_the_file_with_times_in_milliseconds(self):
        path, lines = self.attached("a.jsonl")
        side = self.file("har/a.jsonl", lines)
        times = [row["time"] for row in self.rows("messages", path, "--filter", "type == define-object")]
        self.assertEqual(times[:3], [0.5, 0.54, 0.58])
        self.assertEqual(len(times), len(PACKETS))
        self.assertIn("overwrite", self.spritecap("export", path, "--init", side, exit=2)[1])
        side.write_text(lines[:-20])
        self.spritecap("validate", path, exit=3)

    def test_no_file_is_read_from_anywhere_else(self):
        elsewhere = self.file("a.jsonl", self.attached("")[1])
        os.symlink(elsewhere, self.scratch / "har/link")
        os.mkfifo(self.scratch / "har/fifo")
        for name in ("../a.jsonl", str(elsewhere), "link", "fifo", "absent"):
            self.assertIn("cannot be read from beside", self.spritecap("validate", self.attached(name)[0], exit=3)[0])
        self.spritecap("validate", "-", stdin=self.attached("a.jsonl")[0].read_bytes(), cwd=self.scratch, exit=3)

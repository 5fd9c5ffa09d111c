import base64
import gzip
import lzma
import random
import subprocess
import textwrap

from harness import SAMPLES, Case
from traffic import Capture, har, har_entry, layer, place, sprite

VILLAGE = (SAMPLES / "village-0x01.pcap").read_bytes()
PACKET = layer() + sprite(7, "hero", 5, 5, random.Random(4).randbytes(100)) + place(1, 7)


class Containers(Case):
    def test_wrapping_and_pipes_change_nothing(self):
        expected = self.json("report", self.file("plain", VILLAGE))
        zstd = subprocess.run(["zstd", "-c"], input=VILLAGE, capture_output=True, check=True).stdout
        for content in (VILLAGE, gzip.compress(VILLAGE), gzip.compress(VILLAGE[:9999]) + gzip.compress(VILLAGE[9999:]), zstd):
            self.assertEqual(self.json("report", self.file("any.json", content)), expected)
            self.assertEqual(self.json("report", "-", stdin=content), expected)

    def test_a_file_large_enough_to_be_read_ahead(self):
        content = Capture().game([PACKET] + [place(n, 7, x=n) * 1000 for n in range(800)]).bytes()
        self.assertGreater(len(content), 8 << 20)
        self.assertEqual(self.json("report", self.file("large", content)), self.json("report", "-", stdin=content))
        self.spritecap("validate", self.file("damaged", content[:24] + b"\xff" * 16 + content), exit=3)

    def test_rotated_files_are_one_capture(self):
        capture = Capture(segment=50).game([PACKET, place(1, 7)])
        expected = self.rows("messages", self.file("whole", capture.bytes()))
        records, parts = capture.records, []
        for n, capture.records in enumerate((records[:7], records[7:])):
            parts.append(self.file(f"part{n}", capture.bytes()))
        self.assertEqual(self.rows("messages", *parts), expected)

    def test_a_cut_file_passes_and_a_damaged_one_does_not(self):
        self.assertIn("capture.cut-off", [row["code"] for row in self.rows("validate", self.file("cut", VILLAGE[:-5]))])
        damaged = self.file("damaged", VILLAGE + b"\xff" * 64)
        self.assertIn(f"at byte {len(VILLAGE)}", self.rows("validate", damaged, exit=3)[0]["text"])
        self.assertEqual(len(self.json("report", damaged)["connections"]), 3)

    def test_capture_filter_and_saving_work_on_files(self):
        capture = Capture().game([PACKET]).game([PACKET], path="/replay")
        saved = self.scratch / "saved"
        self.spritecap("report", self.file("a", capture.bytes()), "-f", "port 10001", "-w", saved)
        self.assertEqual([c["path"] for c in self.json("report", saved)["connections"]], ["/replay"])
        self.assertIn("syntax", self.spritecap("report", saved, "-f", "port port", exit=2)[1])


class Har(Case):
    def test_order_of_keys_and_way_of_saving_change_nothing(self):
        packets = [PACKET] + [place(1, 7, x=n) * 500 for n in range(400)]
        url = "wss://ada:hunter2@game.test/global?token=hunter2"
        first, last = (har(har_entry(packets, url, messages_first)) for messages_first in (True, False))
        expected = self.json("report", self.file("a", first))
        (connection,) = expected["connections"]
        self.assertEqual((connection["server"], connection["path"]), ("game.test", "/global?token=***"))
        self.assertEqual((connection["server_packets"]["bytes"], connection["server_packets"]["wire_bytes"]), (len(b"".join(packets)), None))
        for content in (last, first.replace("\n", "\r\n").encode("utf-8-sig"), first.encode("utf-16"), gzip.compress(last.encode())):
            self.assertEqual(self.json("report", self.file("b", content)), expected)

    def test_values_as_other_tools_write_them(self):
        entry = har_entry([PACKET, place(1, 7)])
        expected = self.rows("messages", self.file("a", har(entry)))
        for message in entry["_webSocketMessages"]:
            message.update(type="Receive ", opcode="2", time=round(message["time"] * 1000))
        self.assertEqual(self.rows("messages", self.file("b", har(entry))), expected)

    def test_flaws_of_the_file_are_not_the_servers(self):
        for key, value in (("data", "<redacted>"), ("type", "other"), ("opcode", None)):
            entry = har_entry([PACKET, place(1, 7), place(2, 7, on_layer=3)])
            entry["_webSocketMessages"][1][key] = value
            self.assertEqual([row["code"] for row in self.rows("validate", self.file("a", har(entry)), exit=3)], ["capture.gap"])
            self.assertIn("may be missing", self.spritecap("messages", self.scratch / "a")[1])
        cut = har(har_entry([PACKET, place(1, 7)], messages_first=False))[:-40]
        self.assertRegex(self.rows("validate", self.file("b", cut), exit=3)[-1]["text"], r"line \d+")


class Pasted(Case):
    def test_every_way_of_writing_a_packet(self):
        rows = [PACKET[at : at + 16] for at in range(0, len(PACKET), 16)]
        forms = [
            PACKET.hex(),
            f"```text\n{PACKET.hex(' ')}\n```\n",
            "\r\n".join(row.hex(" ").upper() for row in rows),
            "[" + ", ".join(hex(byte) for byte in PACKET) + "]",
            "".join(f"\\x{byte:02x}" for byte in PACKET),
            "\n".join(f"{16 * n:08x}: {row.hex(' ', -2):40} abcdef" for n, row in enumerate(rows)),
            "\n".join(f"{16 * n:04x}   {row.hex(' '):48}  abcdef" for n, row in enumerate(rows)),
            "\n".join(textwrap.wrap(base64.b64encode(PACKET).decode(), 76)),
            '"' + base64.urlsafe_b64encode(PACKET).decode().rstrip("=") + '"\n',
        ]
        expected = self.rows("messages", self.file("raw", PACKET))
        for form in forms:
            self.assertEqual(self.rows("messages", "-", stdin=form.encode()), expected, form)
        self.assertEqual(self.rows("messages", "-", stdin=forms[0].encode("utf-16")), expected)

    def test_a_lost_digit_is_named(self):
        self.assertIn("odd number", self.spritecap("validate", "-", stdin=PACKET.hex()[:-1].encode(), exit=2)[1])


class Refusals(Case):
    def test_each_says_what_the_file_seems_to_be(self):
        for content, says in [
            (b"", "empty"),
            (b"<!DOCTYPE html><p>404", "HTML"),
            (b'{"error": 1}', "JSON"),
            (lzma.compress(VILLAGE), "xzcat"),
            (gzip.compress(b"\x89PNG\r\n\x1a\n" + bytes(64)), "gzip.*PNG"),
            (b"CLIENT_RANDOM 00 11\n", "--keylog"),
            (VILLAGE[:10], "header"),
            (b"Some notes, in words.\n", "is text"),
        ]:
            self.assertRegex(self.spritecap("validate", self.file("strange", content), exit=2)[1], f"strange .*{says}")

    def test_a_folder_gets_a_verdict_for_each_file(self):
        self.file("good", PACKET)
        self.file(".hidden", b"")
        self.assertEqual([row["verdict"] for row in self.rows("validate", self.scratch)], ["valid"])
        self.file("notes", b"Some notes, in words.")
        self.spritecap("validate", self.scratch, exit=2)
        self.file("bad", PACKET[:-1])
        verdicts = [(row["file"], row["verdict"], row["codes"]) for row in self.rows("validate", self.scratch, exit=1)]
        self.assertEqual(verdicts, [("bad", "invalid", ["sprite.truncated"]), ("good", "valid", []), ("notes", "unreadable", [])])

"""A protocol that is one file, toy_protocol.c, and one row gets every command."""

import struct

from harness import BUILD, Case
from traffic import Capture


def packet(kind, *squares):
    return b"TOY" + b"".join(struct.pack("<BH", kind, count) for count in squares)


class NewProtocol(Case):
    program = BUILD / "spritecap-toy"

    def capture(self, name, *boards):
        return self.file(name, Capture().game([packet(0, *boards), packet(1, 7), packet(1, 9)], "/toy").bytes())

    def test_a_raw_packet_has_rows_with_its_own_column(self):
        raw = self.file("packet.bin", packet(0, 64, 81))
        self.spritecap("validate", raw)
        rows = self.rows("messages", raw)
        self.assertEqual([(row["type"], row["squares"]) for row in rows], [("toy-board", 64), ("toy-board", 81)])
        self.assertNotIn("id", rows[0])
        self.assertIn("squares 81", self.spritecap("messages", raw)[0])

    def test_filters_and_groups_know_its_types_and_columns(self):
        game = self.capture("game.pcap", 64)
        self.assertEqual(len(self.rows("messages", game, "--filter", "type == toy-move && squares > 8")), 1)
        groups = self.rows("messages", game, "--group-by", "type")
        self.assertEqual({row["type"]: row["squares"] for row in groups}, {"toy-board": 64, "toy-move": 16})

    def test_the_report_counts_its_messages_and_its_init(self):
        game = self.capture("game.pcap", 64)
        connection = self.json("report", game)["connections"][0]
        self.assertEqual((connection["protocol"], connection["init"]["bytes"]), ("toy", 6))
        self.assertEqual(connection["messages"]["toy-move"]["count"], 2)
        self.assertIn("toy-board", self.spritecap("report", game)[0])

    def test_gates_and_a_baseline(self):
        old, new = self.capture("old.pcap", 64), self.capture("new.pcap", 64, 64)
        self.spritecap("audit", old, "--max-init", "6", "--require", "squares == 64")
        self.spritecap("audit", new, "--max-init", "6", exit=1)
        baseline = self.scratch / "baseline.pcap"
        self.spritecap("export", old, "--init", baseline)
        self.spritecap("diff", baseline, old, "--max-growth", "0")
        self.assertIn("toy-board", self.spritecap("diff", baseline, new, "--max-growth", "10%", exit=1)[0])

import json
import os
import select
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from harness import PROGRAM, SAMPLES, Case

VILLAGE = SAMPLES / "village-0x08.pcap"
VALIDATE = f"{shlex.quote(str(PROGRAM))} validate {{}}"
SERVER_ERRORS = {
    "sprite." + name
    for name in """unknown-type truncated unknown-encoding zero-size too-large bad-snappy bad-zlib size-mismatch
    palette-truncated index-out-of-range swap-source-missing swap-source-unfit zero-viewport bad-layer-type
    unknown-layer""".split()
}


class Mutants(Case):
    def fuzz(self, source, *args, name="out"):
        folder = self.scratch / name
        self.spritecap("fuzz", source, "--out", folder, *args)
        rows = [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]
        return [{**row, "bytes": (folder / row["file"]).read_bytes()} for row in rows]

    def test_every_error_comes_before_any_comes_twice(self):
        layer = self.file("layer.bin", b"\x06\x00\x00\x01")
        for source in (VILLAGE, layer):
            for seed in (1, 2, 3):
                rows = self.fuzz(source, "--count", 200, "--seed", seed)
                self.assertEqual(len({row["bytes"] for row in rows}), 200)
                first = [row["codes"] for row in rows[: len(SERVER_ERRORS)]]
                self.assertCountEqual(first, [[code] for code in SERVER_ERRORS])
                self.assertGreater(sum(row["valid"] for row in rows), 40)

    def test_labels_are_the_validators(self):
        for row in self.fuzz(VILLAGE, "--count", 60):
            found = self.rows("validate", self.scratch / "out" / row["file"], exit=0 if row["valid"] else 1)
            self.assertEqual({finding["code"] for finding in found}, set(row["codes"]))

    def test_known_points_of_dispute_are_covered(self):
        verdicts = {}
        for row in self.fuzz(VILLAGE, "--count", 1000):
            verdicts.setdefault(row["mutation"].split(":")[0], set()).add(row["valid"])
        for topic in ("raw deflate", "gzip", "wrong Adler-32", "preset dictionary", "no source", "planeless source"):
            self.assertEqual(verdicts[topic], {False}, topic)
        for topic in ("small window", "self swap", "swap chain", "longer palette", "pixel-free", "snappy far copy"):
            self.assertEqual(verdicts[topic], {True}, topic)

    def test_a_seed_repeats_a_run(self):
        first, again, other = (self.fuzz(VILLAGE, "--seed", n, name=str(i)) for i, n in enumerate((7, 7, 8)))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_client_packets(self):
        raw = self.file("client.bin", b"\x84\x01\x85")
        for args in ((raw,), (VILLAGE, "--from", "client")):
            rows = self.fuzz(*args)
            self.assertTrue(all(row["bytes"][0] == 0x84 for row in rows))
            self.assertIn(["sprite.bad-boolean"], [row["codes"] for row in rows])
            self.assertTrue(any(row["valid"] and "without layer" in row["mutation"] for row in rows))

    def test_wrong_usage(self):
        for args, words in (
            ((), "--out"),
            (("--exec", "a 'b"), "quote"),
            (("--exec", " "), "empty"),
            (("--exec", "no-such-decoder {}"), "cannot run no-such-decoder"),
        ):
            self.assertIn(words, self.spritecap("fuzz", VILLAGE, *args, exit=2)[1])

    def test_an_input_is_not_overwritten(self):
        source = self.file("000001.bin", b"\x06\x00\x00\x01")
        self.spritecap("fuzz", source, "--out", self.scratch, exit=2)
        self.assertEqual(source.read_bytes(), b"\x06\x00\x00\x01")


class Decoders(Case):
    def setUp(self):
        super().setUp()
        self.temporary = self.scratch / "a b; $c"
        self.temporary.mkdir()
        self.env = {**os.environ, "TMPDIR": str(self.temporary)}

    def test_each_planted_fault_is_found(self):
        decoder = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("planted_decoder.py")), str(PROGRAM)])
        args = ("--count", 40, "--jobs", 4, "--timeout", 3)
        report = self.json("fuzz", VILLAGE, "--exec", decoder, *args, exit=1, env=self.env)
        found = {(group["kind"], group["rule"]): Path(group["file"]) for group in report["disagreements"]}
        for planted in (
            ("crashes", "sprite.bad-layer-type"),
            ("hangs", "sprite.zero-viewport"),
            ("accepts-malformed", "sprite.zero-size"),
            ("rejects-valid", "sprite.label-not-utf8"),
        ):
            rows = self.rows("validate", found[planted], exit=0 if planted[0] == "rejects-valid" else 1)
            self.assertEqual(rows[0]["code"], planted[1])

    def test_the_validator_agrees_with_itself(self):
        maps = [(path,) for path in sorted((SAMPLES / "maps").iterdir()) if path.suffix != ".md"]
        self.assertTrue(maps)
        for args in ((VILLAGE,), (VILLAGE, "--from", "client"), *maps):
            with self.subTest(args):
                report = self.json("fuzz", *args, "--count", 60, "--exec", VALIDATE, env=self.env)
                self.assertEqual(report["disagreements"], [])
                self.assertTrue(0 < report["valid"] < report["mutants"])
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_the_reproducer_is_the_smallest_of_its_rule(self):
        out = self.scratch / "out"
        report = self.json("fuzz", VILLAGE, "--count", 100, "--exec", "true", "--out", out, exit=1)
        rows = [json.loads(line) for line in (out / "manifest.jsonl").read_text().splitlines()]
        self.assertEqual({group["rule"] for group in report["disagreements"]}, SERVER_ERRORS)
        for group in report["disagreements"]:
            sizes = [(out / row["file"]).stat().st_size for row in rows if row["codes"][:1] == [group["rule"]]]
            parts = [part for part in report["disagreements"] if part["rule"] == group["rule"]]
            self.assertEqual((sum(part["mutants"] for part in parts), min(Path(part["file"]).stat().st_size for part in parts)), (len(sizes), min(sizes)))

    def test_the_unchanged_packet_must_be_accepted(self):
        decoder = """sh -c 'test -s "${1#--in=}" && echo "no good" >&2; exit 7' sh --in={}"""
        _, err = self.spritecap("fuzz", VILLAGE, "--exec", decoder, exit=2, env=self.env)
        self.assertIn("decoder: no good", err)
        self.assertIn("exit code 7", err)

    def test_an_interrupt_leaves_nothing_behind(self):
        fifo = self.scratch / "alive"
        os.mkfifo(fifo)
        decoder = shlex.join(["sh", "-c", 'exec 3>"$0"; sleep 600 & echo >&3; wait', str(fifo)])
        command = [PROGRAM, "fuzz", VILLAGE, "--exec", decoder, "--timeout", "600"]
        with subprocess.Popen(command, env=self.env, stderr=subprocess.PIPE) as fuzz, open(fifo, "rb") as alive:
            alive.readline()
            fuzz.send_signal(signal.SIGINT)
            self.assertIn(b"interrupted", fuzz.communicate(timeout=60)[1])
            self.assertEqual(select.select([alive], [], [], 60)[0], [alive], "the decoder's child still runs")
        self.assertNotEqual(fuzz.returncode, 0)
        self.assertEqual(list(self.temporary.iterdir()), [])

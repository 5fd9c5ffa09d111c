"""The machine lets the program down: no memory, no room, no reader."""

import os
import resource
import subprocess
import unittest

from harness import PROGRAM, SAMPLES, Case
from traffic import layer, sprite

VILLAGE = SAMPLES / "village-0x01.pcap"


def limit(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


class Failures(Case):
    def test_a_full_disk_keeps_the_old_file_and_leaves_no_other(self):
        old = self.file("baseline", b"old")
        _, err = self.spritecap("export", VILLAGE, "--init", old, exit=2, preexec_fn=limit(resource.RLIMIT_FSIZE, 4096))
        self.assertIn("cannot write", err)
        self.assertEqual((list(self.scratch.iterdir()), old.read_bytes()), ([old], b"old"))

    def test_a_full_disk_leaves_a_recording_of_whole_frames(self):
        saved = self.scratch / "saved"
        self.spritecap("report", VILLAGE, "-w", saved, exit=2, preexec_fn=limit(resource.RLIMIT_FSIZE, 100_000))
        self.assertTrue(VILLAGE.read_bytes()[24:].startswith(saved.read_bytes()[24:]))
        self.assertNotIn("is cut off", self.spritecap("report", saved)[0])
        self.assertGreater(saved.stat().st_size, 80_000)

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_full_standard_output(self):
        with open("/dev/full", "wb") as full:
            done = subprocess.run([PROGRAM, "report", VILLAGE], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"No space left", done.stderr)

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([PROGRAM, "messages", VILLAGE], stdout=writer, stderr=subprocess.PIPE)
        os.close(writer)
        self.assertEqual((done.returncode, done.stderr), (2, b"spritecap: cannot write to standard output: Broken pipe\n"))

    def test_no_memory(self):
        packet = self.file("large", layer() + sprite(1, "sky", 8192, 4096, level=1))
        _, err = self.spritecap("export", packet, "--sprites", self.scratch / "out", exit=2, preexec_fn=limit(resource.RLIMIT_AS, 100 << 20))
        self.assertEqual((err, list((self.scratch / "out").iterdir())), ("spritecap: out of memory\n", []))

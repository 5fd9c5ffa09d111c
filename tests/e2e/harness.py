"""What the end-to-end tests share: the built programs, the samples, and a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPRITECAP_BUILD", ROOT / "build"))
PROGRAM = BUILD / "spritecap"
SAMPLES = ROOT / "samples"


class Case(unittest.TestCase):
    program = PROGRAM

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def file(self, name, content):
        path = self.scratch / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def spritecap(self, *args, exit=0, stdin=b"", **popen):
        """Runs the program, checks its exit code, and returns standard output and error as text."""
        done = subprocess.run([self.program, *map(str, args)], input=stdin, capture_output=True, timeout=120, **popen)
        out, err = done.stdout.decode(), done.stderr.decode()
        self.assertEqual(done.returncode, exit, f"{args}\n{out[-2000:]}\n{err[-2000:]}")
        return out, err

    def json(self, *args, **options):
        return json.loads(self.spritecap(*args, "--format", "json", **options)[0])

    def rows(self, *args, **options):
        return [json.loads(line) for line in self.spritecap(*args, "--format", "jsonl", **options)[0].splitlines()]

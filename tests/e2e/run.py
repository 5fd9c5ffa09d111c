"""Runs the end-to-end tests, or those whose file names are given."""

import sys
import unittest
from pathlib import Path

here = str(Path(__file__).parent)
suite = unittest.TestSuite(unittest.defaultTestLoader.discover(here, name) for name in sys.argv[1:] or ["test_*.py"])
result = unittest.TextTestRunner().run(suite)
failed = len(result.failures) + len(result.errors)
skipped = len(result.skipped)
print(f"{result.testsRun - failed - skipped} passed, {failed} failed, {skipped} skipped")
sys.exit(1 if failed or not result.testsRun else 0)

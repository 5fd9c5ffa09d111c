"""Runs every `sh` block of the manual, and checks its links and its tables."""

import os
import re
import subprocess

from harness import BUILD, ROOT, Case

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Docs(Case):
    def test_examples_run(self):
        count = 0
        for page in PAGES:
            folder = self.scratch / page.stem
            folder.mkdir()
            for name, target in (("samples", ROOT / "samples"), ("tests", ROOT / "tests"), ("build", BUILD)):
                (folder / name).symlink_to(target)
            for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S):
                count += 1
                environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "HOME": str(folder)}
                done = subprocess.run(["bash", "-ec", block], cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=300)
                self.assertEqual(done.returncode, 0, f"{page.name}:\n{block}\n{done.stdout[-1000:]}\n{done.stderr[-1000:]}")
        self.assertGreater(count, 10)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", PAGES[0].read_text())

    def test_the_table_of_findings_is_the_programs(self):
        self.assertIn(self.spritecap("help", "findings", "--format", "markdown")[0], (ROOT / "docs/findings.md").read_text())

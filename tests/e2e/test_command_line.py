import re
import subprocess

from harness import PROGRAM, SAMPLES, Case

VILLAGE = SAMPLES / "village-0x08.pcap"


class CommandLine(Case):
    def test_options_stand_anywhere(self):
        self.assertEqual(self.spritecap("--format", "csv", "sprites", VILLAGE), self.spritecap("sprites", VILLAGE, "--format=csv"))

    def test_wrong_usage_names_the_cause(self):
        for args, says in [
            (["reprot", VILLAGE], "neither a command nor a file"),
            (["report", VILLAGE, "--frob"], "no option '--frob'"),
            (["report", VILLAGE, "--max-init", "1"], "for: audit"),
            (["report", VILLAGE, "--format", "csv"], "text, json, markdown"),
            (["report", VILLAGE, "--as", "doom"], "sprite-v1"),
            (["audit", VILLAGE, "--max-init", "1,5MB"], "600kB"),
            (["audit", VILLAGE, "--allow", "sprite.nope"], "help findings"),
            (["audit", VILLAGE, "--max-init"], "needs its SIZE"),
            (["diff", VILLAGE], "OLD NEW"),
            (["export", VILLAGE], "--init FILE"),
            (["report", VILLAGE, "--keylog", VILLAGE], "no TLS secrets"),
        ]:
            self.assertIn(says, self.spritecap(*args, exit=2)[1])

    def test_the_man_page_is_sound_and_has_every_option(self):
        page = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou"], input=self.spritecap("help", "man")[0], capture_output=True, text=True)
        self.assertEqual(page.stderr, "")
        for command in re.findall(r"^  ([a-z]+) ", self.spritecap("--help")[0], re.M):
            text = self.spritecap(command, "--help")[0]
            self.assertLessEqual(max(map(len, text.splitlines())), 80)
            for option in re.findall(r"--[a-z-]+", text):
                self.assertIn(option, page.stdout)

    def test_bash_completes(self):
        script = self.file("completion", self.spritecap("help", "bash")[0])

        def complete(*words):
            call = f'. {script}; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _spritecap "$1" "${{@: -1}}" "${{@: -2:1}}"; echo "${{COMPREPLY[@]}}"'
            return subprocess.run(["bash", "-c", call, "-", PROGRAM, *words], capture_output=True, text=True).stdout.split()

        self.assertEqual(complete("rep"), ["report", "repack"])
        self.assertEqual(complete("audit", "--max-p"), ["--max-packet"])
        self.assertEqual(complete("report", "--format", "j"), ["json", "jsonl"])

    def test_zsh_completion_offers_the_commands_options(self):
        script = self.file("_spritecap", self.spritecap("help", "zsh")[0])
        call = f'_arguments() {{ print -rl -- "$@" }}; words=(spritecap audit --); f() {{ . {script} }}; f'
        offered = subprocess.run(["zsh", "-fc", call], capture_output=True, text=True, check=True).stdout
        self.assertIn("--max-init[", offered)
        self.assertNotIn("--max-growth", offered)

"""Types keys into the view, in tmux, and reads the screen."""

import os
import re
import shlex
import signal
import struct
import subprocess
import time
import zlib

from harness import BUILD, PROGRAM, SAMPLES, Case

VILLAGE = SAMPLES / "village-0x08.pcap"
OLD_VILLAGE = SAMPLES / "village-0x01.pcap"
MALFORMED = SAMPLES / "malformed.pcap"
PATIENCE = 30

DIRECT_TERMINFO = """test-direct|direct colour,
\tRGB, colors#0x1000000, pairs#0x10000,
\tsetaf=\\E[%?%p1%{8}%<%t3%p1%d%e38;2;%p1%{65536}%/%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%d%;m,
\tsetab=\\E[%?%p1%{8}%<%t4%p1%d%e48;2;%p1%{65536}%/%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%d%;m,
\tuse=screen-256color,
test-256color|256 colours,
\tuse=screen-256color,
"""


def sprite(id, label=b"", rgba=bytes([250, 10, 20, 255]) * 4):
    payload = zlib.compress(rgba)
    return struct.pack("<BHHHBI", 8, id, 2, 2, 1, len(payload)) + payload + struct.pack("<H", len(label)) + label


def pcap_records(capture):
    data = capture.read_bytes()
    records, at = [data[:24]], 24
    while at < len(data):
        end = at + 16 + struct.unpack_from("<I", data, at + 8)[0]
        records.append(data[at:end])
        at = end
    return records


class ViewCase(Case):
    def setUp(self):
        super().setUp()
        self.environment = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "HOME": str(self.scratch),
                            "TMUX_TMPDIR": str(self.scratch), "TMPDIR": str(self.scratch), "SHELL": "/bin/sh"}
        self.sessions = 0

    def tmux(self, *args):
        return subprocess.check_output(["tmux", "-u", "-f", os.devnull, "-L", f"view{self.sessions}", *map(str, args)],
                                       env=self.environment, cwd=self.scratch, text=True)

    def shell(self, command, size=(80, 24)):
        if self.sessions:
            self.tmux("kill-server")
        else:
            self.addCleanup(self.tmux, "kill-server")
        self.sessions += 1
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], command)

    def view(self, *args, size=(80, 24), before="", feed=""):
        """Afterwards the pane says how the view ended, and whether the terminal's modes are as they were."""
        program = shlex.join(["sh", "-c", 'echo $$ >pid; exec "$@"', "sh", str(PROGRAM), "view", *map(str, args)])
        self.shell(f"trap : INT; ulimit -c 0; export TERM=screen-256color; {before}\n"
                   f"modes=$(stty -g); {feed} {program}; code=$?\n"
                   f'[ "$modes" = "$(stty -g)" ] && echo "restored, exit $code"; exec cat', size)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def until(self, read, accept, wanted):
        deadline = time.monotonic() + PATIENCE
        while not accept(seen := read()):
            self.assertLess(time.monotonic(), deadline, f"never saw {wanted} in:\n{seen}")
            time.sleep(0.01)
        return seen

    def see(self, *patterns, without=None, options=()):
        return self.until(lambda: self.screen(*options),
                          lambda screen: all(re.search(pattern, screen) for pattern in patterns)
                          and not (without and re.search(without, screen)), f"{patterns} without {without}")

    def press(self, *keys):
        self.tmux("send-keys", "--", *keys)

    def loaded(self, *args, **options):
        self.view(*args, **options)
        return self.see("q quit", without="loading")

    def see_exit(self, code):
        self.see(f"restored, exit {code}")
        self.assertEqual(self.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{keypad_flag}"),
                         "0 1 0 0\n")


class Screens(ViewCase):
    def test_the_scene_keeps_its_moment_and_leads_to_an_object(self):
        self.loaded(VILLAGE, "--at", "1s")
        self.see(r"0\.9\d\d s  conn 1|1\.000 s  conn 1")
        self.press("c")
        self.see(r"(0\.9\d\d|1\.000) s  conn 2")
        self.press("o", "j")
        self.see("id hidden +label", r"Object \d+: ")
        self.press("Enter")
        self.see(r"› object \d+", "define-object")
        self.press("Escape", "s")
        self.see("› define-encoded-sprite")
        self.press("@", "0.5", "Enter")
        self.see("conn packet +time", r" 0\.5\d\d ", without=" 0.000 ")

    def test_a_world_has_moments(self):
        self.loaded(SAMPLES / "island.pcap", "--keylog", SAMPLES / "island.keys")
        self.press("7")
        self.see("All heights")
        self.press("@", "0", "Enter")
        self.see(r"0\.000 s, conn")
        self.press("]")
        self.see(r"(0\.9\d\d|1\.000) s, conn")

    def test_a_field_leads_to_the_messages_that_have_it(self):
        self.loaded(SAMPLES / "island.pcap", "--keylog", SAMPLES / "island.keys")
        self.press("0", "/", "entities", "Enter", "Enter")
        self.see(r"▾ entities", r"p \(position\)")
        self.press("/", "position", "Enter", "m")
        self.see(r"› 'entities\[\]\.p'", r"\d entities ")

    def test_connections_match_the_report_and_lead_down_to_a_field(self):
        screen = self.loaded(VILLAGE)
        for connection in self.json("report", VILLAGE)["connections"]:
            self.assertRegex(screen, rf"{connection['id']} /\S+ +sprite-v1 .*{connection['server_packets']['bytes']:,} +{connection['init']['bytes']:,}")
        self.assertRegex(screen, "[▁-█]{5}")
        self.press("Enter")
        self.see("› conn 1 '/global'", r"1 .* server .* init: \d+ define-encoded-sprite")
        self.press("Enter")
        self.see("› packet 1", "define-layer", "set-viewport")
        self.press("Enter")
        self.see(r"type +6 define-layer +│ 000000  06 00 00 01", "1 byte at 0")
        self.press("j", "j")
        self.see("1 byte at 2")
        self.press("]")
        self.see("› set-viewport")
        self.press("h", "Left", "Escape")
        self.see("protocol", without="›")
        self.press("q")
        self.see_exit(0)

    def test_a_swap_leads_to_its_source_and_an_object_to_its_sprite(self):
        swap = self.rows("messages", VILLAGE, "--filter", "encoding == palette-swap")[0]
        self.loaded(VILLAGE, "--filter", "encoding == palette-swap")
        self.press("Enter")
        self.see(rf"source +{swap['source']} →", r"\d+ colours", "▀")
        self.press("o")
        self.see(rf" id +{swap['source']} ", "2 indexed")
        placed = self.rows("messages", VILLAGE, "--filter", "type == define-object")[0]
        self.loaded(VILLAGE, "--filter", "type == define-object")
        self.press("Enter", "Enter")
        self.see("› define-object › define-", rf" id +{placed['sprite_id']} ")

    def test_filter_sort_and_search(self):
        sprites = self.rows("sprites", VILLAGE)
        self.loaded(VILLAGE)
        self.press("4", "f", "colour > 1", "Enter")
        self.see("colour", "rgba_crc32", "Filter: colour > 1", without="Compare with")
        self.press("C-u", "encoding == indexed", "Enter")
        indexed = sorted((row for row in sprites if row["encoding"] == "indexed"), key=lambda row: row["wire_bytes"])
        self.see(f"Filter: encoding == indexed .* 1 of {len(indexed)}")
        self.press("S")
        self.see(rf"bytes▼.*\n.* {indexed[-1]['wire_bytes']:,} ")
        self.press("r")
        self.see(rf"bytes▲.*\n.* {indexed[0]['wire_bytes']:,} ")
        self.press("s", "/", "colors", "Enter", "Enter")
        self.see(rf"colors▼\n.* {max(row['colors'] for row in indexed)}\n")
        self.press("3", "/", "SPRITES-OFF", "Enter")
        position = 1 + [row["type"] for row in self.rows("messages", VILLAGE)].index("sprites-off")
        self.see(f" {position:,} of ")
        self.press("/", "no such thing", "Enter")
        self.see("Not found: no such thing")

    def test_long_work_shows_progress_and_is_cancelled(self):
        # Each sprite takes long to count the colours of, and no two are alike.
        plane = zlib.compress(bytes(4096 * 4096))
        payloads = (struct.pack("<BI", 0, id) + plane for id in range(200))
        packet = b"".join(struct.pack("<BHHHBI", 8, 1, 4096, 4096, 2, len(each)) + each + b"\0\0" for each in payloads)
        self.view(self.file("packet", packet), "--as", "sprite-v1")
        self.see("1 of 200")
        self.press("4", "f", "colors > 1", "Enter")
        self.see(r"filtering [█░]+ +\d+%", "Esc cancel")
        self.press("Escape")
        self.see("Cancelled", without="filtering")
        self.press("j")
        self.see("2 of 200", without="Filter")

    def test_could_be_is_what_repack_makes(self):
        packet = self.file("packet", sprite(1, b"flat"))
        self.loaded(packet, "--as", "sprite-v1")
        self.press("4")
        self.see(rf"could be\n.* flat .* {self.json('repack', packet, '--as', 'sprite-v1')['new_bytes']}\n")

    def test_sizes(self):
        objects = sum(each["messages"]["define-object"]["count"] for each in self.json("report", VILLAGE)["connections"])
        self.loaded(VILLAGE, size=(170, 40))
        self.press("5")
        self.see("Bandwidth from servers", r"Median 4\d ms, 99th percentile .* longest", rf"define-object +{objects:,} ",
                 "Encodings", "palette-swap", "Costliest labels", "Largest sprites", "Server packet sizes")

    def test_a_finding_opens_at_its_bytes(self):
        for code, field in ("sprite.bad-zlib", "(index plane|payload)"), ("sprite.truncated", "cut short"), ("sprite.unknown-layer", "layer"):
            self.loaded(MALFORMED, "--filter", f"code == {code}")
            self.see(f"!error +{code}")
            self.press("Enter")
            self.see(f"error {code}: ", rf"\x1b\[41m +{field} ", options=["-e"])

    def test_the_scene_steps_plays_and_saves_what_export_writes(self):
        self.loaded(VILLAGE)
        self.press("Enter", "j", "j", "7")
        last = re.search(r"packet 3 of (\d+)", self.see("packet 3 of", "▀")).group(1)
        self.press("w", "Enter")
        self.see("Saved scene-1-3.png")
        self.spritecap("export", VILLAGE, "--conn", 1, "--scene", self.scratch / "exported.png", "--at", 3)
        self.assertEqual((self.scratch / "scene-1-3.png").read_bytes(), (self.scratch / "exported.png").read_bytes())
        self.press("Left")
        self.see("packet 2 of")
        self.press(*">>>>>", "Space")
        self.see(f"packet {last} of")
        self.press("b")
        self.see("packet 1 of")
        self.press("c", "+")
        self.see("conn 2", "zoom 2x")

    def test_diff_shows_both_pictures(self):
        self.view(OLD_VILLAGE, "--against", VILLAGE)
        self.see("/global .* 0 added, 0 removed")
        self.press("j")
        self.see(r"old: sprite \d+.*new: sprite \d+", "▀")
        self.view(SAMPLES / "maps/island.json", "--against", SAMPLES / "maps/island-grown.hytchunk.bin")
        self.see("added")
        self.press("Enter")
        self.see("old: hytopia-map.*new: hytopia-hytchunk")

    def test_maps(self):
        island = SAMPLES / "maps/island.json"
        top = self.rows("maps", island)[0]["bounds"]["max"][1]
        self.view(island)
        self.see("All heights", "▀")
        self.press("j", "j")
        self.see(f"Height {top - 1} of")
        self.press("Enter")
        self.see("distinct ids", "16 slices")
        self.view(SAMPLES / "maps/river-rows.json")
        self.see(r"tiles, \d+ units", "PLIN")
        self.press("i", "G")
        self.see(r"INFT +at +\d+, +\d+")

    def test_labels_stay_text_and_json_is_laid_out(self):
        packet = sprite(1, "村人\x1b[2J".encode()) + sprite(2, b'{"score":[1,2],"who":{"name":"ann"}}')
        self.view(self.file("packet", packet), "--as", "sprite-v1")
        self.see(r"村人\\x1b\[2J")
        self.press("j", "Enter", "t")
        self.see('\n  "who": {\n    "name": "ann"\n  }\n')

    def test_saving_never_takes_a_name_from_a_label_or_replaces_unasked(self):
        message = sprite(7, b"../../evil")
        self.view(self.file("packet", message), "--as", "sprite-v1")
        self.see("evil")
        taken = self.file("sprite-7.png", "mine")
        self.press("w", "Enter")
        self.see("Replace it")
        self.press("Enter")
        self.see("Not saved")
        self.assertEqual(taken.read_text(), "mine")
        self.press("w", "Enter", "y", "Enter")
        self.see("Saved sprite-7.png")
        self.assertEqual(taken.read_bytes()[:4], b"\x89PNG")
        self.press("W", "C-u", "packet", "Enter")
        self.see("input", "Save as: packet")
        self.press("C-u", "missing/bytes", "Enter")
        self.see("No such file")
        self.press("C-u", "bytes", "Enter")
        self.see("Saved bytes")
        self.assertEqual((self.scratch / "bytes").read_bytes(), message)


class Terminal(ViewCase):
    def test_help_tab_and_wheel(self):
        self.loaded(VILLAGE)
        self.press("Tab", "?")
        self.see("Keys on this screen", "x +Go to the faulty bytes")
        self.press("Escape")
        self.see(" 1 of ")
        self.press("-l", "\x1b[Ma!!" if self.tmux("display", "-p", "#{mouse_sgr_flag}") == "0\n" else "\x1b[<65;1;1M")
        self.see(" 4 of ")

    def test_resizing(self):
        self.loaded(VILLAGE)
        self.press("2")
        self.see("content", without="scene after")
        self.tmux("resize-window", "-x", 150, "-y", 40)
        self.assertIn("q quit", self.see("scene after packet 1").splitlines()[39])
        self.tmux("resize-window", "-x", 20, "-y", 5)
        self.see("Too small")
        self.tmux("resize-window", "-x", 80, "-y", 24)
        self.see("content", "q quit", without="scene after")

    def test_pictures_suit_the_terminal(self):
        subprocess.run(["tic", "-x", "-o", self.scratch, "-"], input=DIRECT_TERMINFO, text=True, check=True)
        packet = self.file("packet", sprite(1))
        for before, pattern, without in [
            ("", "48;5;196m", "48;2;"),
            ("export TERMINFO=. TERM=test-direct", "48;2;250;10;20m", "48;5;"),
            ("export TERMINFO=. TERM=test-256color COLORTERM=truecolor", "48;2;250;10;20m", "48;5;"),
            ("export NO_COLOR=1", "-{8}", r"\x1b\[[34][0-8]"),
            ("export LC_ALL=C", "48;5;196m", r"[^\0-\x7f]"),
        ]:
            self.loaded(packet, "--as", "sprite-v1", before=before)
            self.press("Enter")
            self.see("1 colour", pattern, without=without, options=["-e", "-N"])

    def test_every_signal_restores_the_terminal(self):
        for number in signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGABRT, signal.SIGUSR1:
            self.loaded(VILLAGE)
            os.kill(int((self.scratch / "pid").read_text()), number)
            self.see_exit(0 if number in (signal.SIGTERM, signal.SIGHUP) else 128 + number)

    def test_suspending(self):
        self.shell("HISTFILE= PS1='ready> ' TERM=screen-256color bash --norc")
        self.see("ready>")
        self.press(f"{PROGRAM} {VILLAGE}", "Enter")
        self.see("q quit")
        self.press("C-z")
        self.see("Stopped", without="q quit")
        self.press("fg", "Enter")
        self.see("q quit")
        self.press("6")
        self.see("Nothing wrong")

    def test_refusals(self):
        self.assertIn("needs a terminal", self.spritecap("view", VILLAGE, exit=2)[1])
        for args, before, words in [
            ([self.file("junk", "neither this nor that!")], "", "junk"),
            ([VILLAGE, "--filter", "colour > 1"], "", "colour"),
            ([VILLAGE], "export TERM=dumb", "cannot draw"),
            ([VILLAGE], "export TMPDIR=/nowhere", "set TMPDIR"),
        ]:
            self.view(*args, before=before)
            self.see(words, "restored, exit 2", options=["-J"])

    def test_a_spool_that_cannot_grow_is_said(self):
        self.loaded(self.file("packet", sprite(1, b"x" * 60000) * 10), "--as", "sprite-v1", before="ulimit -f 100")
        self.see("cannot keep more packets")


class Live(ViewCase):
    def piped(self, *args):
        os.mkfifo(self.scratch / "pipe")
        self.view("-", *args, feed="cat pipe |")
        pipe = open(self.scratch / "pipe", "wb", buffering=0)
        self.addCleanup(pipe.close)
        return pipe

    def test_a_pipe_never_moves_the_selection_unless_followed(self):
        records = pcap_records(VILLAGE)
        third = len(records) // 3
        pipe = self.piped()
        self.see("live", "Nothing yet")
        pipe.write(b"".join(records[:third]))
        self.see("/global")
        self.press("2")
        self.see(r" 1 of \d\d")
        self.press("j", "j")
        self.see(" 3 of ")
        pipe.write(b"".join(records[third:2 * third]))
        self.see(r" 3 of \d\d\d")
        self.press("F", "p")
        held = re.search(r"following  (\d+) of \1", self.see("paused", r"following  (\d+) of \1")).group()
        pipe.write(b"".join(records[2 * third:]))
        pipe.close()
        self.see("ended", held)
        self.press("p")
        total = sum(each[side]["count"] for each in self.json("report", VILLAGE)["connections"] for side in ("server_packets", "client_packets"))
        self.see(f"following  {total} of {total}")

    def test_the_spool_drops_old_packets_and_keeps_the_scene(self):
        pipe = self.piped("--spool", "20kB", "--conn", 1)
        pipe.write(VILLAGE.read_bytes())
        pipe.close()
        self.see(r"Dropped \d+ old packets?: the spool holds 20.0 kB", "ended")
        self.press("7")
        self.see("▀")
        self.press("w", "C-u", "kept.png", "Enter")
        self.see("Saved")
        self.spritecap("export", VILLAGE, "--conn", 1, "--scene", self.scratch / "whole.png")
        self.assertEqual((self.scratch / "kept.png").read_bytes(), (self.scratch / "whole.png").read_bytes())

    def test_a_server_is_watched_until_ctrl_c_prints_the_report(self):
        server = subprocess.Popen([BUILD / "demo-server", "--port", "0", "--seconds", "60"], stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT, text=True)
        self.addCleanup(server.communicate)
        self.addCleanup(server.kill)
        port = re.search(r"\d{4,5}", server.stdout.readline()).group()
        self.view(f"ws://127.0.0.1:{port}/global", "-w", "saved.pcap")
        self.see("/global +sprite-v1", "live")
        self.press("7")
        self.see(r"packet (\d\d+) of .*following", "▀")
        self.press("C-c")
        self.see_exit(0)
        saved = self.json("report", self.scratch / "saved.pcap")["connections"][0]
        self.assertTrue(saved["init"]["complete"])
        self.see(rf"define-object +{saved['messages']['define-object']['count']:,} ", options=["-S", "-200"])

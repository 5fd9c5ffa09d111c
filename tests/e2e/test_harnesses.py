"""`fuzz` with pixels, persistent decoders and servers, and `serve`."""

import base64
import contextlib
import hashlib
import json
import shlex
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

from harness import PROGRAM, SAMPLES, Case
from traffic import INIT, PLAY, Capture, frame

VILLAGE, DECODERS = SAMPLES / "village-0x01.pcap", SAMPLES / "decoders"
ISLAND = (SAMPLES / "island.pcap", "--keylog", SAMPLES / "island.keys")


class Decoders(Case):
    def fuzz(self, *options, change=("", ""), file="sprite-decoder.js", **expected):
        """Tries the sample decoder, with one piece of its text changed."""
        folder = shutil.copytree(DECODERS, self.scratch / "decoders", dirs_exist_ok=True)
        text = (folder / file).read_text()
        self.assertIn(change[0], text)
        (folder / file).write_text(text.replace(*change))
        command = shlex.join(["node", str(folder / "node-harness.js")])
        return self.json("fuzz", VILLAGE, "--persistent", "--exec", command, "--out", self.scratch / "out", *options, **expected)

    def causes(self, report):
        return [(group["kind"], group["rule"], *filter(None, [group.get("part")])) for group in report["disagreements"]]

    def test_the_node_harness_agrees_on_every_pixel(self):
        self.assertTrue(self.fuzz("--pixels")["pixels_compared"])

    def test_the_chromium_harness_agrees_on_every_pixel(self):
        command = shlex.join(["node", str(DECODERS / "chromium-harness.js"), str(DECODERS / "page.html")])
        self.assertIn("agrees on every one", self.spritecap("fuzz", VILLAGE, "--persistent", "--pixels", "--jobs", 1, "--timeout", 60, "--exec", command)[0])

    def test_faults_of_history_size_and_edges_are_exposed(self):
        for change in (
            ("planes.set(id, plane)", "planes.set(id, planes.get(id) ?? plane)"),
            ("} else if (type !== 4) {", "} else if (type === 4) { planes.clear(); } else {"),
            ("planes.get(payload.number(2))", "planes.get(payload.number(2) << 16 >> 16)"),
            ("planes.set(id, plane);", "planes.set(id, plane); if (planes.size > 1024) planes.delete(planes.keys().next().value);"),
            ("out[at - back]", "out[at - (back & 65535)]"),
            ("colors[plane[i]]", "colors[plane[i] & 127]"),
            ("colors[plane[i]]", "colors[plane[i & 65535]]"),
        ):
            with self.subTest(change[1]):
                self.fuzz("--pixels", change=change, exit=1)

    def test_wrong_pixels_come_with_the_right_picture(self):
        opaque = ("colors[plane[i]]", "colors[plane[i]] | 0xff000000")
        self.assertFalse(self.fuzz(change=opaque)["pixels_compared"])
        groups = self.fuzz("--pixels", change=opaque, exit=1)["disagreements"]
        self.assertEqual({group["kind"] for group in groups}, {"wrong-pixels"})
        self.assertTrue(Path(groups[0]["picture"]).read_bytes().startswith(b"\x89PNG"))

    def test_a_client_without_0x08_is_one_line(self):
        self.assertEqual(self.causes(self.fuzz(change=("type === 1 || type === 8", "type === 1"), exit=1)), [("rejects-valid", "any 0x08")])

    def test_an_ignored_adler_has_its_own_line_and_can_be_allowed(self):
        lenient = {"change": ("zlib.inflateSync(stream,", "zlib.inflateRawSync(stream.subarray(2),"), "file": "node-harness.js"}
        text = (DECODERS / "node-harness.js").read_text()
        lenient["change"] = (text, text.replace(*lenient["change"]).replace("engine.bytesWritten < stream.length", "false"))
        self.assertIn(("accepts-malformed", "sprite.bad-zlib", "Adler-32"), self.causes(self.fuzz(exit=1, **lenient)))
        self.fuzz("--allow", "sprite.bad-zlib", **lenient)

    def test_a_decoder_is_started_again_after_a_crash_or_a_hang(self):
        faults = 'if (layerType > 9) process.exit(7); check(layerType <= 9', "check(reader.number(2) * reader.number(2) > 0,"
        text = (DECODERS / "sprite-decoder.js").read_text()
        faulty = text.replace("check(layerType <= 9", faults[0]).replace(faults[1], "if (reader.number(2) * reader.number(2) === 0) for (;;); check(true,")
        report = self.fuzz("--count", 20, "--timeout", 3, change=(text, faulty), exit=1)
        self.assertEqual(self.causes(report), [("crashes", "sprite.bad-layer-type"), ("hangs", "sprite.zero-viewport")])

    def test_a_decoder_that_starts_each_time_prints_its_pixels(self):
        arguments = ("fuzz", VILLAGE, "--count", 40, "--exec", shlex.join(["sh", "-c", f'{PROGRAM} validate "$0" >&2 && echo 1 2', "{}"]))
        self.assertIn("Pixels were not compared", self.spritecap(*arguments)[0])
        self.assertIn("Gives wrong pixels", self.spritecap(*arguments, "--pixels", "--out", self.scratch / "out", exit=1)[0])


class Hytopia(Case):
    def mutants(self, *options):
        self.spritecap("fuzz", *ISLAND, "--out", self.scratch, *options)
        return [json.loads(line) for line in (self.scratch / "manifest.jsonl").read_text().splitlines()]

    def test_valid_mutants_keep_their_records(self):
        rows = self.mutants()
        entities = [row for row in rows if row["valid"] and row["mutation"].startswith("entities[]")]
        self.assertGreater(len(entities), 30)
        self.assertTrue(all((self.scratch / row["file"]).read_bytes().startswith(b"\x91\x93\x26\x91\xd4\x72") for row in entities))
        self.assertLessEqual({"hytopia.bad-field", "map.block-id-range"}, {code for row in rows for code in row["codes"]})
        self.assertFalse([row for row in rows if row["valid"] and "longest form" in row["mutation"]])

    def test_input_is_mutated(self):
        valid = {row["mutation"]: row["valid"] for row in self.mutants("--from", "client")}
        self.assertEqual((valid["input.cp: a negative number"], valid["input.cp: empty text"]), (True, False))


def read_frame(stream):
    """The opcode and the payload, or None at the end."""
    if len(head := stream.read(2)) < 2:
        return None
    size = head[1] & 127
    size = size if size < 126 else int.from_bytes(stream.read(2 if size == 126 else 8), "big")
    mask = stream.read(4) if head[1] & 128 else bytes(4)
    return head[0] & 15, (int.from_bytes(stream.read(size), "big") ^ int.from_bytes((mask * (size // 4 + 1))[:size], "big")).to_bytes(size, "big")


class Servers(Case):
    def server(self, is_fatal):
        """Stops listening once a packet is fatal, and returns its URL and the list that gets that packet."""
        listener, fatal = socket.create_server(("127.0.0.1", 0)), []
        self.addCleanup(listener.close)

        def talk(link):
            stream = link.makefile("rb")
            lines = list(iter(stream.readline, b"\r\n"))
            key = next(line.split()[1] for line in lines if line.startswith(b"Sec-WebSocket-Key"))
            accept = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
            link.sendall(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: " + accept + b"\r\n\r\n")
            while (got := read_frame(stream)) and got[0] != 8:
                if got[0] == 9:
                    link.sendall(frame(got[1], first=0x8A))
                elif is_fatal(got[1]):
                    fatal.append(got[1])
                    return listener.shutdown(socket.SHUT_RDWR)

        def run():
            with contextlib.suppress(OSError):  # the listener is shut down
                while True:
                    with listener.accept()[0] as link:
                        talk(link)

        def stop():
            if not fatal:
                listener.shutdown(socket.SHUT_RDWR)
            thread.join()

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        self.addCleanup(stop)
        return f"ws://127.0.0.1:{listener.getsockname()[1]}/player", fatal

    def test_a_planted_crash_is_found(self):
        url, fatal = self.server(lambda packet: packet[4:7] == b"\x81\xff\xff")
        (group,) = self.json("fuzz", VILLAGE, "--server", url, "--out", self.scratch, exit=1)["disagreements"]
        self.assertEqual((group["kind"], [Path(group["file"]).read_bytes()]), ("crashes", fatal))

    def test_a_sound_server_passes(self):
        self.assertEqual(self.json("fuzz", VILLAGE, "--server", self.server(lambda packet: False)[0])["sent"], 500)

    def test_a_server_that_is_not_there_is_no_crash(self):
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            self.spritecap("fuzz", VILLAGE, "--server", f"ws://127.0.0.1:{unused.getsockname()[1]}/", exit=2)

    def test_only_loopback_unless_told(self):
        with socket.socket() as unused:  # 0.0.0.0 is no loopback address, but would lead here
            unused.bind(("127.0.0.1", 0))
            self.assertIn("--remote", self.spritecap("fuzz", VILLAGE, "--server", f"ws://0.0.0.0:{unused.getsockname()[1]}/", exit=2)[1])


class Serve(Case):
    def serve(self, *args):
        server = subprocess.Popen([PROGRAM, "serve", *map(str, args), "--port", "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.addCleanup(lambda: self.assertEqual((server.terminate(), server.communicate(timeout=60), server.returncode)[2], 0))
        line = server.stdout.readline()
        self.assertRegex(line, r"^listening on ws://127\.0\.0\.1:\d+\n$")
        return int(line.split(":")[-1])

    def join(self, port, path="/", headers=""):
        link = socket.create_connection(("127.0.0.1", port), timeout=60)
        stream = link.makefile("rb")
        self.addCleanup(link.close)
        self.addCleanup(stream.close)
        link.sendall(f"GET {path} HTTP/1.1\r\nUpgrade: websocket\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n{headers}\r\n".encode())
        return int(list(iter(stream.readline, b"\r\n"))[0].split()[1]), stream

    def test_each_path_gets_its_connection_no_sooner_than_recorded(self):
        port = self.serve(self.file("game.pcap", Capture().game([INIT, *PLAY], step=0.1).game([INIT + b"\4"], "/player?name=a").bytes()), "--speed", 4)
        start, (_, stream) = time.monotonic(), self.join(port, "/anything")
        self.assertEqual([read_frame(stream) for _ in range(11)], [(2, packet) for packet in (INIT, *PLAY)])
        self.assertGreaterEqual(time.monotonic() - start, 0.25)
        self.assertEqual(read_frame(self.join(port, "/player")[1]), (2, INIT + b"\4"))

    def test_a_client_that_reads_nothing_holds_up_no_other(self):
        packets = [INIT, *[PLAY[0] * 50_000] * 40]
        port = self.serve(self.file("game.pcap", Capture(60_000).game(packets).bytes()), "--speed", 0)
        self.join(port)
        _, stream = self.join(port)
        self.assertEqual([len(read_frame(stream)[1]) for _ in packets], list(map(len, packets)))

    def test_a_repacked_init_can_be_seen_to_be_the_same(self):
        self.spritecap("repack", VILLAGE, "--conn", 1, "-o", small := self.scratch / "small.pcap")
        self.spritecap("diff", small, f"ws://127.0.0.1:{self.serve(small)}/global", "--duration", 2, "--same-pixels", "--max-growth", "0%")

    def test_pages_of_other_sites_must_be_named(self):
        port = self.serve(VILLAGE, "--origin", "https://game.test")
        statuses = [self.join(port, headers=f"Origin: {origin}\r\n")[0] for origin in ("http://localhost:3000", "https://game.test", "https://other.test", "null")]
        self.assertEqual(statuses, [101, 101, 403, 403])

    def test_a_page_from_a_file_must_be_named_too(self):
        self.assertEqual(self.join(self.serve(VILLAGE), headers="Origin: null\r\n")[0], 403)
        port = self.serve(VILLAGE, "--origin", "null")
        statuses = [self.join(port, headers=f"Origin: {origin}\r\n")[0] for origin in ("null", "https://other.test", "other")]
        self.assertEqual(statuses, [101, 403, 403])

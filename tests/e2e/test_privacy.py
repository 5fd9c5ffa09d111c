"""No input is lost and no secret gets out, also from a URL."""

import base64
import hashlib
import os
import re
import socket
import struct
import threading
import time

from harness import Case
from traffic import INIT, PLAY, SERVER, Capture, frame, har, har_entry, layer, place, sprite, upgrade

TOKEN = "Zm9yIHRlc3RzIG9ubHk3Cg"
KEYLOG = f"CLIENT_RANDOM {'11' * 32} {'22' * 48}\n"


def echoes(token):
    """An init, a text packet and a close that all repeat the token."""
    label = frame(INIT + sprite(2, f"ticket {token}"))
    return [label, frame(PLAY[0]), frame(f"hello {token}".encode(), first=0x81), frame(b"\x03\xf0bad " + token.encode(), first=0x88)]


class Outputs(Case):
    def test_no_input_is_overwritten(self):
        capture = self.file("capture", Capture().game([INIT, *PLAY]).bytes())
        keys, types, link = self.file("keys", KEYLOG), self.file("types", "INFT\n"), self.scratch / "link"
        os.link(keys, link)
        for args in [
            ["export", capture, "--keylog", self.file("first", KEYLOG), "--keylog", keys, "--init", link],
            ["report", capture, "--types", types, "-w", types],
            ["repack", capture, "--types", types, "-o", types],
            ["diff", capture, self.file("new", capture.read_bytes()), "-w", capture],
        ]:
            self.assertIn("overwrite", self.spritecap(*args, exit=2)[1])
        self.spritecap("export", capture, "--scene", keys, env={"SSLKEYLOGFILE": str(keys)}, exit=2)
        self.assertEqual((keys.read_text(), types.read_text()), (KEYLOG, "INFT\n"))
        self.assertIn("two outputs", self.spritecap("export", capture, "--init", "a", "--scene", "a", cwd=self.scratch, exit=2)[1])

    def test_w_needs_frames_and_leaves_a_private_file(self):
        older = self.file("older", "an older capture")
        for content in (har(har_entry([INIT])), INIT, Capture().bytes()):
            self.assertIn("frames", self.spritecap("report", self.file("input", content), "-w", older, exit=2)[1])
            self.assertEqual(older.read_text(), "an older capture")
        older.chmod(0o644)
        self.spritecap("report", self.file("input", Capture().game([INIT]).bytes()), "-w", older)
        self.assertEqual(older.stat().st_mode & 0o777, 0o600)


class Secrets(Case):
    def assert_hidden(self, path, token=TOKEN):
        baseline = self.scratch / "baseline"
        for command in (["report"], ["report", "--format", "json"], ["validate"], ["messages", "--format", "csv"], ["export", "--init", baseline]):
            self.assertNotIn(token, "".join(self.spritecap(*command, path)))
        self.assertNotIn(token.encode(), baseline.read_bytes())

    def test_a_token_stays_hidden_wherever_it_was_sent_and_echoed(self):
        for target, header in [
            (f"/ws?token={TOKEN}", ""),
            (f"/ws?{TOKEN}", ""),
            (f"/ws;jsessionid={TOKEN}", ""),
            (f"/ws?t={TOKEN[:-1]}%{ord(TOKEN[-1]):x}", ""),
            ("/ws", f"Cookie: theme=dark; id={TOKEN}\r\n"),
            ("/ws", f'Cookie: id="{TOKEN}"\r\n'),
            (f"/ws?token={TOKEN}", "Cookie: " + "; ".join(f"c{n}=tracker%2Fnumber{n:03}" for n in range(180)) + "\r\n"),
            ("/ws", f"Authorization: Bearer {TOKEN}\r\n"),
        ]:
            (side, request), response = upgrade(target)
            pieces = [(side, request[:-2] + header.encode() + b"\r\n"), response, *((SERVER, each) for each in echoes(TOKEN))]
            path = self.file("capture", Capture().tcp(pieces).bytes())
            self.assert_hidden(path)
            self.assertIn(TOKEN, self.spritecap("validate", path, "--show-secrets")[0])
            self.assertEqual(self.json("report", self.scratch / "baseline")["connections"][0]["path"], "/ws")

    def test_a_token_that_holds_another_is_masked_whole(self):
        path = self.file("capture", Capture().tcp(upgrade(f"/ws?sid={TOKEN[:16]}&token={TOKEN}Tail42") + [(SERVER, each) for each in echoes(TOKEN + "Tail42")]).bytes())
        self.assert_hidden(path, "Tail42")

    def test_base64_is_no_name_of_a_parameter(self):
        for query in (f"{TOKEN}=", f"{TOKEN}==", f"name=a;{TOKEN}"):
            self.assert_hidden(self.file("capture", Capture().game([INIT], f"/ws?{query}").bytes()))

    def test_a_har_files_echo_is_hidden_too(self):
        self.assert_hidden(self.file("a.har", har(har_entry([INIT + sprite(2, TOKEN)], f"ws://localhost/ws?token={TOKEN}"))))

    def test_an_ordinary_value_is_not_masked_in_packets(self):
        capture = Capture().game([layer() + sprite(1, "yellow spectator") + place(1, 1)], "/ws?team=yellow&key=spectator")
        self.assertEqual(self.rows("sprites", self.file("capture", capture.bytes()))[0]["label"], "yellow spectator")


class Client(Case):
    def serve(self, script, status="101 Switching Protocols", headers=""):
        """Serves one client on loopback. A step of the script is bytes to send, or seconds to wait."""
        listener = socket.create_server(("127.0.0.1", 0))
        listener.settimeout(60)
        self.addCleanup(listener.close)
        self.received = b""

        def play():
            with listener.accept()[0] as client:
                self.request = client.recv(9999).decode()
                key = re.search(r"Sec-WebSocket-Key: (\S+)", self.request)[1] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
                accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
                fields = f"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {accept}\r\n{headers}"
                client.sendall(f"HTTP/1.1 {status}\r\n{fields}\r\n".encode())
                for step in script:
                    client.sendall(step) if isinstance(step, bytes) else time.sleep(step)
                while more := client.recv(9999):
                    self.received += more

        self.server = threading.Thread(target=play)
        self.server.start()
        self.addCleanup(self.server.join)
        return f"127.0.0.1:{listener.getsockname()[1]}"

    def test_it_sends_headers_and_credentials_and_says_goodbye(self):
        address = self.serve([frame(INIT) + frame(PLAY[0])])
        self.spritecap("audit", f"ws://ada:p%40ss@{address}/ws", "--header", "Origin: http://game.test", "--header", "Host:game.test")
        self.server.join()
        for line in ("Authorization: Basic YWRhOnBAc3M=", "Origin: http://game.test", "Host: game.test"):
            self.assertIn(f"\r\n{line}\r\n", self.request)
        self.assertEqual(self.request.count("Host:"), 1)
        code = bytes(a ^ b for a, b in zip(self.received[6:], self.received[2:6]))
        self.assertEqual((self.received[:2], code), (b"\x88\x82", struct.pack(">H", 1000)))

    def test_a_header_that_is_not_one_line_is_refused_unseen(self):
        for header in (TOKEN, f"A: b\r\nC: {TOKEN}", f"Bad name: {TOKEN}", f"Upgrade: {TOKEN}"):
            self.assertNotIn(TOKEN, self.spritecap("audit", "ws://127.0.0.1:1/", "--header", header, exit=2)[1])

    def test_it_names_the_status_that_refused_it(self):
        error = self.spritecap("audit", f"ws://{self.serve([], f'403 No {TOKEN}')}/?token={TOKEN}", exit=2)[1]
        self.assertRegex(error, r"403 No \*+'; check the credentials")

    def test_its_recording_holds_no_cookie_and_no_echo(self):
        stream, saved = b"".join(echoes(TOKEN)), self.scratch / "saved"
        split = stream.index(TOKEN.encode()) + 9
        address = self.serve([stream[:split], 0.2, stream[split:]], headers="Set-Cookie: id=biscuit\r\n")
        out, err = self.spritecap("validate", f"ws://{address}/ws", "--header", f"Cookie: id={TOKEN}", "-w", saved)
        self.assertIn("1008", out)
        self.assertNotRegex(out + err + saved.read_bytes().decode("latin-1"), f"(?i){TOKEN[:9]}|{TOKEN[9:]}|cookie|biscuit")

    def test_it_waits_out_a_pause_in_the_init(self):
        big = sprite(2, "map", 100, 100, level=0)
        address = self.serve([frame(INIT), 1.5, frame(big), frame(PLAY[0])])
        self.assertEqual(self.json("audit", f"ws://{address}/ws", "--max-init", "1MB")["checks"][0]["worst"], len(INIT + big))

    def test_silence_ends_an_init_only_once_it_has_an_object(self):
        self.spritecap("audit", f"ws://{self.serve([frame(INIT)])}/ws")
        self.spritecap("audit", f"ws://{self.serve([frame(layer() + sprite(1))])}/ws", "--duration", 1.5, exit=3)

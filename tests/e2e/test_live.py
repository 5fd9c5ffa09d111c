"""Live input, against the demo server on loopback."""

import json
import os
import pwd
import signal
import socket
import ssl
import subprocess
import threading
import time
import unittest
from pathlib import Path

from harness import BUILD, PROGRAM, SAMPLES, Case


def can_capture():
    try:
        socket.socket(socket.AF_PACKET, socket.SOCK_RAW).close()
    except (OSError, AttributeError):
        return False
    return True


class Live(Case):
    def start(self, *command, **popen):
        child = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, **popen)
        self.addCleanup(child.communicate)
        self.addCleanup(child.kill)
        return child

    def serve(self, *args):
        self.server = self.start(BUILD / "demo-server", "--port", 0, "--seconds", 120, *args)
        self.url = self.server.stdout.readline().decode().split()[-1]
        self.port = int(self.url.split(":")[2].split("/")[0])
        return self.url

    def servers_counts(self):
        return json.loads(self.server.stdout.readline())

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def assert_counts_match(self, connection, counts):
        self.assertEqual((connection["server_packets"]["count"], connection["server_packets"]["bytes"]), (counts["packets"], counts["bytes"]))

    def certificate(self, name):
        key, cert = self.scratch / "key", self.scratch / "cert"
        make = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=demo"]
        subprocess.run([*make, "-addext", f"subjectAltName={name}", "-keyout", key, "-out", cert], check=True, capture_output=True)
        return ["--cert", cert, "--key", key]


class Url(Live):
    def test_counts_match_the_servers_and_only_pongs_are_sent(self):
        saved = self.scratch / "saved"
        report = self.json("report", self.serve("--ticks", 40) + "?token=hunter2", "-w", saved)
        counts = self.servers_counts()
        self.assert_counts_match(report["connections"][0], counts)
        self.assertEqual(counts["client_packets"], 0)
        self.assertGreater(counts["pongs"], 0)
        self.assert_counts_match(self.json("report", saved)["connections"][0], counts)
        self.assertNotIn(b"hunter2", saved.read_bytes())

    def test_gates_leave_once_the_init_is_whole(self):
        url, baseline = self.serve(), self.scratch / "baseline"
        self.assertIn("saw no play", self.spritecap("export", url, "--init", baseline)[1])
        self.spritecap("diff", baseline, url, "--same-pixels", "--max-growth", 0)
        self.spritecap("audit", url, "--max-init", "1kB", exit=1)
        self.assertIn("--duration", self.spritecap("audit", url, "--max-rate", "1MB", exit=2)[1])
        self.spritecap("audit", url, "--max-rate", "1MB", "--duration", 2)

    def test_sprites_off_and_the_warning_of_joining(self):
        out, err = self.spritecap("report", self.serve("--ticks", 5).replace("global", "player"), "--sprites-off", "--format", "json")
        self.assertIn("joins the match", err)
        self.assertTrue(json.loads(out)["connections"][0]["sprites_off"])
        self.assertEqual(self.servers_counts()["client_packets"], 1)

    def test_ctrl_c_prints_the_report_and_leaves_a_valid_file(self):
        saved = self.scratch / "saved"
        child = self.start(PROGRAM, "report", self.serve(), "-w", saved, "--format", "json")
        self.wait_until(lambda: saved.exists() and saved.stat().st_size > 15000)
        child.send_signal(signal.SIGINT)
        (connection,) = json.loads(child.stdout.read())["connections"]
        self.assertEqual(child.wait(), 0)
        self.assertEqual(self.json("report", saved)["connections"][0]["messages"], connection["messages"])
        self.spritecap("validate", saved)

    def test_certificates_are_verified(self):
        url = self.serve("--ticks", 5, *self.certificate("IP:127.0.0.1"))
        self.assertIn("--cacert", self.spritecap("report", url, exit=2)[1])
        self.spritecap("validate", url, "--cacert", self.scratch / "cert")
        url = self.serve(*self.certificate("DNS:elsewhere.test"))
        self.assertIn("mismatch", self.spritecap("report", url, "--cacert", self.scratch / "cert", exit=2)[1])

    def test_a_refusal_a_silence_and_a_closed_port(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            url = f"ws://127.0.0.1:{listener.getsockname()[1]}/global?token=hunter2"

            def refuse():
                with listener.accept()[0] as client:
                    client.recv(4096)
                    client.sendall(b"HTTP/1.1 404 Not Found\r\n\r\n")

            threading.Thread(target=refuse, daemon=True).start()
            errors = [self.spritecap("report", url, exit=2)[1] for _ in range(2)]
        errors.append(self.spritecap("report", url, exit=2)[1])
        for error, says in zip(errors, ("404", "timed out", "refused")):
            self.assertIn(says, error)
            self.assertNotIn("hunter2", error)


class Pipe(Live):
    def test_rows_come_before_the_pipe_ends(self):
        reader, writer = os.pipe()
        child = self.start(PROGRAM, "sprites", "-", "--format", "jsonl", stdin=reader)
        os.close(reader)
        with open(writer, "wb") as pipe:
            pipe.write((SAMPLES / "village-0x08.pcap").read_bytes()[:30000])
            pipe.flush()
            self.assertEqual(json.loads(child.stdout.readline())["label"], "backdrop")
            self.assertIsNone(child.poll())


@unittest.skipUnless(can_capture(), "needs the right to capture")
class Interface(Live):
    def capture(self, *args, command="report"):
        """Returns once the program has given up its rights, which it does when the device is open."""
        child = self.start(PROGRAM, command, "-i", "lo", "-f", f"tcp port {self.port}", "--format", "json", "--duration", 100, *args)
        self.wait_until(lambda: "CapEff:\t0000000000000000" in Path(f"/proc/{child.pid}/status").read_text())
        return child

    def finish(self, child):
        child.send_signal(signal.SIGINT)
        report = json.loads(child.stdout.read())
        self.assertEqual(report["findings"], {"errors": 0, "warnings": 0, "notes": 0})
        return report["connections"][0]

    def test_counts_match_the_servers_and_root_is_dropped(self):
        url, saved = self.serve("--ticks", 10, "--encoding", "0x01"), self.scratch / "saved"
        child = self.capture("-w", saved)
        if os.geteuid() == 0 and "SUDO_UID" not in os.environ:
            self.assertIn(f"Uid:\t{pwd.getpwnam('nobody').pw_uid}\t", Path(f"/proc/{child.pid}/status").read_text())
        self.spritecap("validate", url)
        counts = self.servers_counts()
        self.assert_counts_match(self.finish(child), counts)
        self.assert_counts_match(self.json("report", saved)["connections"][0], counts)

    def test_capture_is_promiscuous_unless_told_otherwise(self):
        def promiscuous():
            return bool(int(Path("/sys/class/net/lo/flags").read_text(), 16) & 0x100)

        self.serve()
        if promiscuous():
            self.skipTest("another capture is running on the loopback device")
        self.capture("-p")
        self.assertFalse(promiscuous())
        self.capture()
        self.assertTrue(promiscuous())

    def test_a_key_log_that_is_written_late(self):
        self.serve("--ticks", 10, *self.certificate("IP:127.0.0.1"))
        followed, written = self.file("followed", ""), self.scratch / "written"
        child = self.capture("--keylog", followed)
        context = ssl.create_default_context(cafile=self.scratch / "cert")
        context.keylog_filename = written
        with context.wrap_socket(socket.create_connection(("127.0.0.1", self.port), 30), server_hostname="127.0.0.1") as client:
            client.sendall(b"GET /global HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: a2V5\r\n\r\n")
            received = b""
            while not received.endswith(b"\x88\x02\x03\xe8") and (more := client.recv(65536)):
                received += more
            with followed.open("ab") as log:
                log.write(written.read_bytes())
        counts = self.servers_counts()
        self.assert_counts_match(self.finish(child), counts)

    def test_frames_that_the_kernel_drops_are_reported(self):
        self.serve("--rate", 4000)
        child = self.capture(command="validate")
        child.send_signal(signal.SIGSTOP)
        with socket.create_connection(("127.0.0.1", self.port), 30) as client:
            client.sendall(b"GET /global HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: a2V5\r\n\r\n")
            left = 100 << 20
            while left > 0 and (more := client.recv(1 << 20)):
                left -= len(more)
        child.send_signal(signal.SIGCONT)
        child.send_signal(signal.SIGINT)
        self.assertIn("capture.dropped", [row["code"] for row in json.loads(child.stdout.read())])
        self.assertEqual(child.wait(), 3)

    @unittest.skipUnless(os.geteuid() == 0, "needs root")
    def test_under_sudo_the_recording_is_the_users(self):
        user, saved = pwd.getpwnam("daemon").pw_uid, self.scratch / "saved"
        self.serve()
        self.spritecap("report", "-i", "lo", "-f", f"tcp port {self.port}", "--duration", 0.1, "-w", saved, env={"SUDO_UID": str(user)})
        self.assertEqual((saved.stat().st_uid, saved.stat().st_mode & 0o777), (user, 0o600))

    def test_listing_and_mistakes(self):
        self.assertRegex(self.spritecap("--list-interfaces")[0], r"(?m)^lo ")
        self.assertIn("--list-interfaces", self.spritecap("report", "-i", "no-such-one", exit=2)[1])


class Permission(Live):
    def test_it_says_how_to_get_it(self):
        without = ["setpriv", "--bounding-set=-net_raw"] if can_capture() else []
        child = self.start(*without, PROGRAM, "report", "-i", "lo", "-f", "tcp port 1", "--duration", 1)
        self.assertIn(b"setcap cap_net_raw", child.stderr.read())
        self.assertEqual(child.wait(), 2)

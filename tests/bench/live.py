"""Captures the demo server on loopback at a given rate, and compares the counts. Needs the right to capture."""

import argparse
import json
import signal
import socket
import subprocess
import time
from pathlib import Path

REQUEST = b"GET /global HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: a2V5\r\n\r\n"
TICKS_A_SECOND = 24


def status_of(pid: int, name: str) -> str:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(name))


def drain(port: int, seconds: int, pid: int) -> list[int]:
    """Reads as a viewer until the server closes. Returns the capture's resident megabytes at each tenth of the time."""
    block, start, resident = bytearray(1 << 20), time.monotonic(), []
    with socket.create_connection(("127.0.0.1", port), 30) as viewer:
        viewer.sendall(REQUEST)
        while viewer.recv_into(block) and time.monotonic() - start < seconds + 30:
            if time.monotonic() - start > (len(resident) + 0.5) * seconds / 10:
                resident.append(int(status_of(pid, "VmRSS")) // 1024)
    return resident


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--mbit", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=30)
    options = parser.parse_args()
    serve = ["--port", 0, "--rate", options.mbit, "--ticks", options.seconds * TICKS_A_SECOND, "--seconds", options.seconds + 60]
    with subprocess.Popen([options.build / "demo-server", *map(str, serve)], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        port = int(server.stdout.readline().split(":")[2].split("/")[0])
        watch = ["report", "-i", "lo", "-f", f"tcp port {port}", "--format", "json", "--duration", str(options.seconds + 60)]
        with subprocess.Popen([options.build / "spritecap", *watch], stdout=subprocess.PIPE) as capture:
            time.sleep(2)
            resident = drain(port, options.seconds, capture.pid)
            sent = json.loads(server.stdout.readline())
            capture.send_signal(signal.SIGINT)
            report = json.loads(capture.communicate()[0])
        server.terminate()
    seen = report["connections"][0]["server_packets"]
    print(f"sent {sent['packets']} packets and {sent['bytes']} bytes, {sent['bytes'] * 8 / options.seconds / 1e6:.0f} Mbit/s")
    print(f"seen {seen['count']} packets and {seen['bytes']} bytes; findings {report['findings']}")
    print(f"resident MB over time: {resident}")


if __name__ == "__main__":
    main()

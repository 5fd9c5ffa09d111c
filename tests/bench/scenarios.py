"""Jobs that need more than one file: each prepares a scratch folder, and yields the command to time."""

import base64
import hashlib
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from harness import PROGRAM
from inputs import game
from traffic import frame

Command = list[str | Path]


def spritecap(*words: str | Path) -> bytes:
    return subprocess.run([PROGRAM, *words], check=True, capture_output=True).stdout


def scaled(inputs: Path, large: int) -> int:
    return large if inputs.name == "large" else 10


@contextmanager
def pipe(inputs: Path, _scratch: Path) -> Iterator[Command]:
    yield ["sh", "-c", 'cat "$1" | "$0" report -', PROGRAM, inputs / "ticks"]


@contextmanager
def url(inputs: Path, _scratch: Path) -> Iterator[Command]:
    """`serve` is the server, so this times both ends. Neither hangs up, so a gate leaves after the init."""
    with subprocess.Popen([PROGRAM, "serve", inputs / "packet", "--port", "0", "--speed", "0"], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield [PROGRAM, "audit", server.stdout.readline().split()[-1], "--max-init", "1GB", "--max-packet", "none", "--init-packets", "1"]
        finally:
            server.terminate()


def play_to_each(listener: socket.socket, frames: bytes) -> None:
    with suppress(OSError):  # the listener is shut down
        while True:
            with listener.accept()[0] as link, link.makefile("rb") as stream:
                key = next(line.split()[1] for line in list(iter(stream.readline, b"\r\n")) if line.startswith(b"Sec-WebSocket-Key"))
                accept = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
                link.sendall(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: " + accept + b"\r\n\r\n")
                link.sendall(frames)
                link.shutdown(socket.SHUT_WR)
                stream.read()


@contextmanager
def url_of_play(inputs: Path, _scratch: Path) -> Iterator[Command]:
    """The server sends the packets of `ticks` as fast as they are taken, and closes."""
    frames = b"".join(map(frame, game(1, scaled(inputs, 100_000)))) + frame(b"\x03\xe8", first=0x88)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = threading.Thread(target=play_to_each, args=(listener, frames))
        server.start()
        try:
            yield [PROGRAM, "report", f"ws://127.0.0.1:{listener.getsockname()[1]}/global", "--duration", "60s"]
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            server.join()


@contextmanager
def saved_frames(inputs: Path, scratch: Path) -> Iterator[Command]:
    yield [PROGRAM, "report", inputs / "ticks", "-f", "port 8080", "-w", scratch / "saved"]


@contextmanager
def merge(inputs: Path, scratch: Path) -> Iterator[Command]:
    report = spritecap("report", inputs / "ticks", "--format", "json")
    names = [scratch / f"{number}.json" for number in range(scaled(inputs, 5000))]
    for name in names:
        name.write_bytes(report)
    yield [PROGRAM, "report", "--merge", *names]


@contextmanager
def folder(inputs: Path, scratch: Path) -> Iterator[Command]:
    spritecap("fuzz", inputs / "packet", "--out", scratch, "--count", str(scaled(inputs, 10_000)))
    yield [PROGRAM, "validate", scratch]


@contextmanager
def budgets(inputs: Path, scratch: Path) -> Iterator[Command]:
    (scratch / "budgets").write_text("--max-init 1GB --max-rate 1GB --max-gap 1s\n--deny 'x > 99'\n--require 'label == tile*'\n")
    yield [PROGRAM, "audit", inputs / "ticks", "--budgets", scratch / "budgets"]


@contextmanager
def repacked_diff(inputs: Path, scratch: Path) -> Iterator[Command]:
    spritecap("repack", inputs / "packet", "-o", scratch / "repacked")
    yield [PROGRAM, "diff", inputs / "packet", scratch / "repacked", "--same-pixels"]


SCENARIOS: dict[tuple[str, str], Callable[[Path, Path], AbstractContextManager[Command]]] = {
    ("ticks", "report, from a pipe"): pipe,
    ("packet", "audit, of a URL of serve"): url,
    ("ticks", "report, of a URL that plays it"): url_of_play,
    ("ticks", "report -f -w"): saved_frames,
    ("ticks", "report --merge, of its reports"): merge,
    ("packet", "validate, of a folder of its mutants"): folder,
    ("ticks", "audit --budgets"): budgets,
    ("packet", "diff, with its repacked form"): repacked_diff,
}

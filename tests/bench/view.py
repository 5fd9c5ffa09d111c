"""Measures the view on one capture: time to the first screen, time to answer a key, and peak memory.

The view runs on a pseudo-terminal of 160x48. A time runs until the text that answers the key arrives.
"""

import argparse
import fcntl
import os
import pty
import re
import select
import statistics
import struct
import termios
import time

REDRAW = b"\x0c"
QUIET = 0.15
PATIENCE = 300


class View:
    def __init__(self, program: str, capture: str) -> None:
        self.started = time.perf_counter()
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 48, 160, 0, 0))
            os.execve(program, [program, "view", capture], {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})

    def read(self, timeout: float) -> bytes:
        return os.read(self.fd, 1 << 20) if select.select([self.fd], [], [], timeout)[0] else b""

    def read_until(self, pattern: bytes) -> bytes:
        seen = b""
        while not re.search(pattern, seen):
            more = self.read(PATIENCE)
            if not more:
                raise SystemExit(f"the view never showed {pattern!r}")
            seen += more
        return seen

    def press(self, keys: bytes) -> tuple[float, bytes]:
        """Adds a full redraw, whose last line tells the answer from any progress that came before it."""
        while self.read(0):
            pass
        start = time.perf_counter()
        os.write(self.fd, keys + REDRAW)
        screen = self.read_until(rb"(?s)\x1b\[2J.*(quit|cancel)")
        return time.perf_counter() - start, screen

    def wait_while(self, word: bytes) -> None:
        while word in self.press(b"")[1]:
            time.sleep(QUIET)

    def latencies(self, keys: bytes) -> list[float]:
        times = []
        for key in keys:
            times.append(self.press(bytes([key]))[0])
            time.sleep(QUIET)
        return times

    def job(self, keys: bytes, word: bytes) -> float:
        start = time.perf_counter()
        self.press(keys)
        self.wait_while(word)
        return time.perf_counter() - start

    def quit(self) -> int:
        """Returns the peak resident memory in bytes."""
        os.write(self.fd, b"q")
        try:
            while self.read(PATIENCE):
                pass
        except OSError:  # the other end has closed
            pass
        return os.wait4(self.pid, 0)[2].ru_maxrss * 1024


def show_latencies(name: str, times: list[float]) -> None:
    print(f"{name:<28}{statistics.median(times) * 1e3:8.1f} ms median, {max(times) * 1e3:.1f} ms worst of {len(times)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("capture")
    options = parser.parse_args()
    view = View(options.program, options.capture)
    view.read_until(b"quit")
    print(f"{'first screen':<28}{(time.perf_counter() - view.started) * 1e3:8.1f} ms")
    show_latencies("key while loading", view.latencies(b"jkjk"))
    view.wait_while(b"loading")
    print(f"{'loaded':<28}{time.perf_counter() - view.started:8.1f} s")
    show_latencies("key when loaded", view.latencies(b"2jj\x06Gkk\x02g3jj\x06Gkk\x02g\rjh4jG56j1\rjGh3"))
    print(f"{'filter all messages':<28}{view.job(b'fwire_bytes > 20' + bytes([13]), b'filtering'):8.1f} s")
    view.job(b"f\x15\r", b"filtering")
    view.press(b"S")
    show_latencies("key while sorting", view.latencies(b"jkjk"))
    view.wait_while(b"sorting")
    print(f"{'sort all messages':<28}{view.job(b'r', b'sorting'):8.1f} s")
    print(f"{'scene after the last packet':<28}{view.job(b'7G', b'seeking'):8.1f} s")
    show_latencies("step back in the scene", view.latencies(b"h" * 10))
    print(f"{'peak memory':<28}{view.quit() / 1e6:8.1f} MB")


if __name__ == "__main__":
    main()

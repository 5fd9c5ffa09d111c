"""Makes the benchmark's inputs. Each is drawn from a seed, at a small and a large scale."""

import gzip
import json
import os
import random
import ssl
import subprocess
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import BUILD
from traffic import CLIENT, SERVER, Capture, frame, h2_data, h2_start, h2_websocket, har, har_entry, indexed, layer, msgpack, place, sprite, swap, text_frame, upgrade

Piece = tuple[int, bytes]


def pixel_art(noise: random.Random, number: int, side: int) -> bytes:
    """A sprite that no other equals: rows of runs, some of them repeated."""
    rows: list[bytes] = []
    while len(rows) < side:
        row = b"".join(bytes([noise.randrange(24)]) * noise.randint(1, 6) for _ in range(side))[:side]
        rows += [row] * noise.randint(1, 3)
    plane, palette = b"".join(rows[:side]), noise.randbytes(4 * 24)
    if number % 3 == 0:
        return indexed(number % 60000, side, side, palette, plane, f"tile {number}")
    if number % 3 == 1:
        return swap(number % 60000, side, side, (number - 1) % 60000, palette, f"tint {number}")
    rgba = b"".join(palette[4 * index : 4 * index + 4] for index in plane)
    return sprite(number % 60000, f"unit {number}", side, side, rgba)


def game(seed: int, ticks: int, objects: int = 40, sprites_a_tick: int = 0) -> Iterator[bytes]:
    noise = random.Random(seed)
    yield layer() + b"".join(pixel_art(noise, n, 24) for n in range(12)) + place(0, 0)
    for tick in range(ticks):
        art = (pixel_art(noise, 12 + tick * sprites_a_tick + n, 64) for n in range(sprites_a_tick))
        moves = (place(n, n % 12, noise.randrange(64), (tick + n) % 64) for n in range(objects))
        yield b"".join(art) + b"".join(moves)


def ticks(path: Path, large: bool) -> None:
    path.write_bytes(Capture().game(game(1, 100_000 if large else 50)).bytes())


def cookies(path: Path, large: bool) -> None:
    """A browser's request, with 20 values that are looked for in every packet."""
    noise, ((side, request), response) = random.Random(10), upgrade("/global")
    jar = "; ".join(f"c{n}={noise.randbytes(16).hex()}" for n in range(20))
    pieces = [(side, request[:-2] + f"Cookie: {jar}\r\n\r\n".encode()), response]
    path.write_bytes(Capture().tcp(pieces + [(SERVER, frame(packet)) for packet in game(1, 100_000 if large else 50)]).bytes())


def gzipped(path: Path, large: bool) -> None:
    ticks(path, large)
    path.write_bytes(gzip.compress(path.read_bytes(), 4))


def zstd(path: Path, large: bool) -> None:
    ticks(path, large)
    path.write_bytes(subprocess.run(["zstd", "-c", path], check=True, capture_output=True).stdout)


def pcapng(path: Path, large: bool) -> None:
    ticks(path, large)
    path.write_bytes(subprocess.run(["editcap", "-F", "pcapng", path, "-"], check=True, capture_output=True).stdout)


def distinct_sprites(path: Path, large: bool) -> None:
    path.write_bytes(Capture().game(game(2, 3000 if large else 3, objects=4, sprites_a_tick=9)).bytes())


def short_connections(path: Path, large: bool) -> None:
    capture, packets = Capture(), list(game(3, 3))
    for _ in range(10_000 if large else 10):
        capture.game(packets, step=0.001)
    path.write_bytes(capture.bytes())


def deflate(path: Path, large: bool) -> None:
    packer = zlib.compressobj(wbits=-15)
    packed = ((packer.compress(packet) + packer.flush(zlib.Z_SYNC_FLUSH))[:-4] for packet in game(4, 100_000 if large else 50))
    handshake = upgrade("/global", "Sec-WebSocket-Extensions: permessage-deflate\r\n")
    path.write_bytes(Capture().tcp(handshake + [(SERVER, frame(packet, first=0xC2)) for packet in packed]).bytes())


def under_tls(path: Path, pieces: list[Piece]) -> Iterator[Piece]:
    """What OpenSSL sends for these pieces. The key log goes beside `path`."""
    pem = path.with_suffix(".pem")
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=bench", "-keyout", str(pem), "-out", str(pem)]
    subprocess.run(make, check=True, capture_output=True)
    contexts = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context(cafile=pem)
    contexts[SERVER].load_cert_chain(pem)
    contexts[CLIENT].check_hostname = False
    contexts[CLIENT].keylog_filename = os.fspath(path.with_suffix(".keys"))
    incoming, outgoing = (ssl.MemoryBIO(), ssl.MemoryBIO()), (ssl.MemoryBIO(), ssl.MemoryBIO())
    ends = [contexts[side].wrap_bio(incoming[side], outgoing[side], side == SERVER) for side in (SERVER, CLIENT)]
    for side in (CLIENT, SERVER, CLIENT, SERVER):
        try:
            ends[side].do_handshake()
        except ssl.SSLWantReadError:
            pass
        sent = outgoing[side].read()
        incoming[1 - side].write(sent)
        yield side, sent
    for side, data in pieces:
        ends[side].write(data)
        yield side, outgoing[side].read()


def tls(path: Path, large: bool) -> None:
    pieces = upgrade("/global") + [(SERVER, frame(packet)) for packet in game(5, 100_000 if large else 50)]
    path.write_bytes(Capture().tcp(under_tls(path, pieces)).bytes())


def http2(path: Path, large: bool) -> None:
    pieces = h2_start() + h2_websocket(1, "/global") + [(SERVER, h2_data(1, frame(packet))) for packet in game(8, 88_000 if large else 50)]
    path.write_bytes(Capture().tcp(under_tls(path, pieces)).bytes())


def webtransport(path: Path, large: bool) -> None:
    subprocess.run([BUILD / "make-island-game", path, "104000" if large else "50", "5"], check=True)
    path.with_suffix(".pcap").rename(path)


def updates(count: int) -> Iterator[dict[str, object]]:
    noise = random.Random(9)
    for tick in range(count):
        moved = [{"id": n, "x": round(noise.uniform(0, 999), 2), "y": round(noise.uniform(0, 999), 2), "angle": noise.random()} for n in range(12)]
        yield {"type": "update", "tick": tick, "entities": moved}


def json_game(path: Path, large: bool) -> None:
    texts = (json.dumps(update, separators=(",", ":")) for update in updates(64_000 if large else 50))
    path.write_bytes(Capture().tcp(upgrade("/game") + [text_frame(text) for text in texts]).bytes())


def msgpack_game(path: Path, large: bool) -> None:
    path.write_bytes(Capture().game(map(msgpack, updates(85_000 if large else 50)), "/game").bytes())


def har_file(path: Path, large: bool) -> None:
    path.write_text(har(har_entry(game(6, 100_000 if large else 50))))


def raw_init(path: Path, large: bool) -> None:
    noise = random.Random(7)
    art = (pixel_art(noise, n, 400 if n < 90 else 32) if large else pixel_art(noise, n, 24) for n in range(2400 if large else 12))
    path.write_bytes(layer() + b"".join(art) + place(0, 0))


def pasted(path: Path, large: bool) -> None:
    raw_init(path, large)
    path.write_text(path.read_bytes().hex(" "))


MAKERS: dict[str, Callable[[Path, bool], None]] = {
    "ticks": ticks,
    "cookies": cookies,
    "gzip": gzipped,
    "distinct": distinct_sprites,
    "short": short_connections,
    "deflate": deflate,
    "zstd": zstd,
    "pcapng": pcapng,
    "tls": tls,
    "http2": http2,
    "webtransport": webtransport,
    "json": json_game,
    "msgpack": msgpack_game,
    "har": har_file,
    "packet": raw_init,
    "pasted": pasted,
}

"""Writers of packets, captures and HAR files that share no code with the program."""

import base64
import json
import struct
import zlib

SERVER, CLIENT = 0, 1
START = 1_700_000_000


def layer(number=0, width=64, height=64):
    return struct.pack("<BBBB", 6, number, 0, 1) + struct.pack("<BBHH", 5, number, width, height)


def place(number, sprite_id, x=0, y=0, on_layer=0):
    return struct.pack("<BHhhhBH", 2, number, x, y, 0, on_layer, sprite_id)


def encoded(number, width, height, encoding, payload, label):
    label = label if isinstance(label, bytes) else label.encode()
    head = struct.pack("<BHHHBI", 8, number, width, height, encoding, len(payload))
    return head + payload + struct.pack("<H", len(label)) + label


def sprite(number, label="art", width=4, height=4, rgba=None, level=6):
    rgba = bytes([number % 256, 0, 0, 255]) * (width * height) if rgba is None else rgba
    return encoded(number, width, height, 1, zlib.compress(rgba, level), label)


def indexed(number, width, height, palette, plane, label="art"):
    return encoded(number, width, height, 2, bytes([len(palette) // 4 - 1]) + palette + zlib.compress(plane), label)


def swap(number, width, height, source, palette, label="tint"):
    return encoded(number, width, height, 3, struct.pack("<HB", source, len(palette) // 4 - 1) + palette, label)


def frame(payload, side=SERVER, first=0x82):
    size = len(payload)
    length = bytes([size]) if size < 126 else struct.pack(">BH", 126, size) if size < 65536 else struct.pack(">BQ", 127, size)
    if side == CLIENT:
        return bytes([first, length[0] | 0x80]) + length[1:] + bytes(4) + payload
    return bytes([first]) + length + payload


def upgrade(path, headers=""):
    common = "Upgrade: websocket\r\nConnection: Upgrade\r\n"
    return [
        (CLIENT, f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{common}\r\n".encode()),
        (SERVER, f"HTTP/1.1 101 Switching Protocols\r\n{common}{headers}\r\n".encode()),
    ]


class Capture:
    """A raw-IP pcap. `records` may be edited before `bytes()` is taken."""

    def __init__(self, segment=1400):
        self.records = []
        self.time = 0.0
        self.ports = iter(range(10000, 65536))
        self.segment = segment

    def tcp(self, pieces, close=CLIENT, step=0.04, port=8080):
        """`close` is the side that sends the first FIN, or None."""
        ports, sequence = (port, next(self.ports)), [1000, 5000]

        def send(side, flags, data=b""):
            tcp = struct.pack(">HHIIBBHI", ports[side], ports[1 - side], sequence[side], sequence[1 - side], 0x50, flags, 65535, 0)
            ip = struct.pack(">HHIBBHII", 0x4500, 40 + len(data), 0, 64, 6, 0, 0x7F000001, 0x7F000001)
            size, micros = 40 + len(data), round(self.time * 1e6)
            self.records.append(struct.pack("<IIII", START + micros // 10**6, micros % 10**6, size, size) + ip + tcp + data)
            sequence[side] = (sequence[side] + len(data) + bool(flags & 3)) % 2**32

        send(CLIENT, 0x02)
        send(SERVER, 0x12)
        for side, data in pieces:
            self.time += step
            for at in range(0, len(data), self.segment):
                send(side, 0x18, data[at : at + self.segment])
        if close is not None:
            send(close, 0x11)
            send(1 - close, 0x11)
        return self

    def game(self, packets, path="/global", **options):
        """A packet is the server's bytes, or a pair of a side and bytes."""
        sided = (packet if isinstance(packet, tuple) else (SERVER, packet) for packet in packets)
        return self.tcp(upgrade(path) + [(side, frame(data, side)) for side, data in sided], **options)

    def bytes(self):
        return struct.pack("<IHHQII", 0xA1B2C3D4, 2, 4, 0, 262144, 101) + b"".join(self.records)


def har_entry(packets, url="ws://localhost:8080/global", messages_first=True):
    messages = [
        {"type": "receive", "time": START + n / 25, "opcode": 2, "data": base64.b64encode(packet).decode()}
        for n, packet in enumerate(packets)
    ]
    rest = {"request": {"method": "GET", "url": url}, "response": {"status": 101, "content": {}}}
    return {"_webSocketMessages": messages, **rest} if messages_first else {**rest, "_webSocketMessages": messages}


def har(*entries):
    return json.dumps({"log": {"version": "1.2", "entries": list(entries)}}, indent=1)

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
        ports = (port, next(self.ports))
        sequence = [1000 + 55555 * ports[CLIENT], 5000 + 33333 * ports[CLIENT]]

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

    def udp(self, payload, port=8080):
        self.records.append(record(START + self.time, udp(port, payload)))
        return self

    def edit(self, change):
        """Replaces each datagram with what `change` makes of it."""
        self.records = [record(time_of(old), change(old[16:])) for old in self.records]
        return self

    def bytes(self, link_type=101):
        return struct.pack("<IHHQII", 0xA1B2C3D4, 2, 4, 0, 262144, link_type) + b"".join(self.records)


def record(time, data):
    micros = round(time * 1e6)
    return struct.pack("<IIII", micros // 10**6, micros % 10**6, len(data), len(data)) + data


def time_of(a_record):
    second, micros = struct.unpack_from("<II", a_record)
    return second + micros / 1e6


def ip(protocol, payload):
    return struct.pack(">HHIBBHII", 0x4500, 20 + len(payload), 0, 64, protocol, 0, 0x7F000001, 0x7F000001) + payload


def udp(port, payload):
    return ip(17, struct.pack(">HHHH", 50000, port, 8 + len(payload), 0) + payload)


def ethernet(payload, ether_type=0x0800):
    return bytes(12) + struct.pack(">H", ether_type) + payload


def bridged_gre(ether_type, flags, header):
    return lambda inner: ip(47, struct.pack(">HH", flags, ether_type) + header + ethernet(inner))


def in_vxlan(frame_inside, port=4789):
    return udp(port, b"\x08" + bytes(7) + frame_inside)


# Each turns a datagram into another.
TUNNELS = {
    "vxlan": lambda inner: in_vxlan(ethernet(inner)),
    "vxlan of linux": lambda inner: in_vxlan(ethernet(inner), 8472),
    "geneve with options": lambda inner: udp(6081, b"\x02\x00\x65\x58" + bytes(12) + ethernet(inner)),
    "gre with a key": lambda inner: ip(47, b"\x20\x00\x08\x00" + bytes(4) + inner),
    "bridged gre": bridged_gre(0x6558, 0, b""),
    "erspan I": bridged_gre(0x88BE, 0, b""),
    "erspan II": bridged_gre(0x88BE, 0x1000, bytes(4) + b"\x10" + bytes(7)),
    "erspan III": bridged_gre(0x22EB, 0x1000, bytes(4) + b"\x20" + bytes(10) + b"\x01" + bytes(8)),
    "ip in ip": lambda inner: ip(4, inner),
    "pppoe": lambda inner: in_vxlan(ethernet(struct.pack(">BBHHH", 0x11, 0, 1, len(inner) + 2, 0x21) + inner, 0x8864)),
    "mpls": lambda inner: in_vxlan(ethernet(b"\0\1\0\x40\0\2\1\x40" + inner, 0x8847)),
    "mpls pseudowire": lambda inner: udp(6635, b"\0\2\1\x40" + bytes(4) + ethernet(inner)),
}


def tls(*data_sizes):
    """A TLS 1.3 conversation whose secrets nobody has. The client sends records of these sizes after its Finished."""

    def sealed(size):
        return struct.pack(">BHH", 23, 0x303, size + 17) + b"\xa5" * (size + 17)

    def hello(kind, rest):
        body = b"\3\3" + bytes(33) + rest
        return struct.pack(">BHHI", 22, 0x303, len(body) + 4, kind << 24 | len(body)) + body

    return [
        (CLIENT, hello(1, b"\0\2\x13\1\1\0\0\0")),
        (SERVER, hello(2, b"\x13\1\0\0\6\0\x2b\0\2\3\4") + sealed(900)),
        (CLIENT, sealed(36)),
        (SERVER, sealed(200)),
        *((CLIENT, sealed(size)) for size in data_sizes),
    ]


def download(body, path="/map", status="200 OK", headers=""):
    head = f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\n{headers}\r\n"
    return [(CLIENT, f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()), (SERVER, head.encode() + body)]


def h2_frame(kind, flags, stream, payload=b""):
    return struct.pack(">IBI", len(payload) << 8 | kind, flags, stream) + payload


def h2_start():
    return [(CLIENT, b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + h2_frame(4, 0, 0)), (SERVER, h2_frame(4, 0, 0, b"\0\x08\0\0\0\1"))]


def h2_headers(stream, headers, flags=4):
    """Each is a literal that goes into the table."""
    return h2_frame(1, flags, stream, b"".join(f"@{len(name):c}{name}{len(value):c}{value}".encode() for name, value in headers.items()))


def h2_data(stream, data, flags=0, padding=0):
    return h2_frame(0, flags | 8, stream, bytes([padding]) + data + bytes(padding)) if padding else h2_frame(0, flags, stream, data)


def h2_websocket(stream, path, offer=(), answer=()):
    request = {":method": "CONNECT", ":protocol": "websocket", ":path": path, **dict(offer)}
    return [(CLIENT, h2_headers(stream, request)), (SERVER, h2_headers(stream, {":status": "200", **dict(answer)}))]


INIT = layer() + sprite(1, "hero") + place(1, 1)
PLAY = [place(1, 1, x) for x in range(1, 11)]


def har_entry(packets, url="ws://localhost:8080/global", messages_first=True):
    messages = [
        {"type": "receive", "time": START + n / 25, "opcode": 2, "data": base64.b64encode(packet).decode()}
        for n, packet in enumerate(packets)
    ]
    rest = {"request": {"method": "GET", "url": url}, "response": {"status": 101, "content": {}}}
    return {"_webSocketMessages": messages, **rest} if messages_first else {**rest, "_webSocketMessages": messages}


def har(*entries):
    return json.dumps({"log": {"version": "1.2", "entries": list(entries)}}, indent=1)


def text_frame(text, side=SERVER):
    return side, frame(text.encode(), side, 0x81)


def msgpack(value):
    """Ellipsis stands for msgpackr's undefined."""
    if value is None or value is ... or isinstance(value, bool):
        return {None: b"\xc0", ...: b"\xd4\0\0", False: b"\xc2", True: b"\xc3"}[value]
    if isinstance(value, int):
        return struct.pack("b", value) if -32 <= value < 128 else struct.pack(">Bi", 0xD2, value)
    if isinstance(value, float):
        return struct.pack(">Bd", 0xCB, value)
    if isinstance(value, str):
        data = value.encode()
        return (bytes([0xA0 | len(data)]) if len(data) < 32 else struct.pack(">BH", 0xDA, len(data))) + data
    short, long, items = (0x80, 0xDE, sum(value.items(), ())) if isinstance(value, dict) else (0x90, 0xDC, value)
    head = bytes([short | len(value)]) if len(value) < 16 else struct.pack(">BH", long, len(value))
    return head + b"".join(map(msgpack, items))

"""WebSockets and maps inside HTTP/2, from a writer that shares no code with the program."""

import gzip
import json
import zlib

from harness import SAMPLES, Case
from traffic import CLIENT, INIT, PLAY, SERVER, Capture, frame, h2_data, h2_frame, h2_headers, h2_start, h2_websocket

MAP = (SAMPLES / "maps/island.json").read_bytes()


def game(stream, packets=(INIT, *PLAY)):
    return [(SERVER, h2_data(stream, frame(packet))) for packet in packets]


def get(stream, path):
    return CLIENT, h2_headers(stream, {":method": "GET", ":path": path}, flags=5)


class Http2(Case):
    def capture(self, pieces, **options):
        return self.file("h2.pcap", Capture().tcp(pieces, **options).bytes())

    def games(self, path):
        return [c for c in self.json("report", path)["connections"] if c["transport"]]

    def test_websockets_and_a_map_share_a_connection(self):
        body = gzip.compress(MAP)
        download = [get(5, "/map"), (SERVER, h2_headers(5, {":status": "200", "content-encoding": "gzip"}))]
        download += [(SERVER, h2_data(5, body[:100], padding=9)), (SERVER, h2_data(5, body[100:9000]) + h2_data(5, body[9000:], flags=1))]
        mixed = [piece for pair in zip(game(1), game(3)) for piece in pair]
        path = self.capture(h2_start() + h2_websocket(1, "/global") + h2_websocket(3, "/player?token=hush-hush-1234") + mixed + download)
        self.assertEqual(self.rows("validate", path), [])
        self.assertEqual([(c["path"], c["transport"], c["server_packets"]["count"]) for c in self.games(path)],
                         [("/global", "websocket-h2", 11), ("/player?token=***", "websocket-h2", 11)])
        self.assertEqual(self.rows("maps", path)[0]["blocks"], 6968)
        self.assertEqual({row["conn"] for row in self.rows("messages", path, "--path", "/player")}, {3})
        self.spritecap("audit", path, "--conn", "2", "--max-init", len(INIT))

    def test_a_baseline_is_the_same_on_any_transport(self):
        baseline = self.scratch / "baseline.pcap"
        self.spritecap("export", self.capture(h2_start() + h2_websocket(1, "/global") + game(1)), "--init", baseline)
        self.spritecap("diff", baseline, self.file("h1.pcap", Capture().game([INIT, *PLAY]).bytes()), "--max-growth", "0")

    def test_permessage_deflate_is_agreed_in_the_headers(self):
        packer, offer = zlib.compressobj(wbits=-15), {"sec-websocket-extensions": "permessage-deflate"}
        packed = [(packer.compress(packet) + packer.flush(zlib.Z_SYNC_FLUSH))[:-4] for packet in (INIT, *PLAY)]
        data = [(SERVER, h2_data(1, frame(packet, first=0xC2))) for packet in packed]
        self.assertEqual(self.rows("validate", self.capture(h2_start() + h2_websocket(1, "/global", offer, offer) + data)), [])
        unasked = self.rows("validate", self.capture(h2_start() + h2_websocket(1, "/global", {}, offer) + data), exit=1)
        self.assertEqual([row["code"] for row in unasked], ["websocket.bad-handshake"])

    def test_headers_come_from_the_table_and_span_frames(self):
        again = [(CLIENT, h2_frame(1, 0x20, 3, bytes(5) + b"\xc0") + h2_frame(9, 4, 3, b"\xbf\xbe")), h2_websocket(3, "")[1]]
        path = self.capture(h2_start() + h2_websocket(1, "/global") + again + game(1) + game(3))
        self.assertEqual([c["path"] for c in self.games(path)], ["/global", "/global"])

    def test_the_server_may_speak_first_and_the_client_before_its_answer(self):
        request, answer = h2_websocket(1, "/global")
        early = CLIENT, h2_data(1, frame(b"\x84\0", CLIENT))
        path = self.capture(h2_start()[::-1] + [request, early, answer] + game(1))
        self.assertEqual(self.rows("validate", path), [])
        self.assertEqual(self.games(path)[0]["client_packets"]["count"], 1)

    def test_a_map_may_be_pushed_or_follow_an_upgrade(self):
        small = json.dumps({"blockTypes": [{"id": 1}], "blocks": {"0,0,0": 1}}).encode()
        promise = h2_frame(5, 4, 1, b"\0\0\0\2" + get(0, "/pushed")[1][9:])
        answers = [(SERVER, h2_headers(stream, {":status": "200"}) + h2_data(stream, small, flags=1)) for stream in (1, 2)]
        upgrade = "Upgrade: h2c\r\nConnection: Upgrade\r\n\r\n"
        start = [(CLIENT, f"GET /first HTTP/1.1\r\n{upgrade}".encode()), (SERVER, f"HTTP/1.1 101 OK\r\n{upgrade}".encode())]
        path = self.capture(start + h2_start()[::-1] + [(SERVER, promise)] + answers)
        self.assertEqual(len(self.rows("maps", path)), 2)
        self.spritecap("validate", path)

    def test_a_fault_inside_is_found(self):
        path = self.capture(h2_start() + h2_websocket(1, "/global") + game(1, [INIT, *PLAY, b"\x2a"]))
        self.assertEqual([row["code"] for row in self.rows("validate", path, exit=1)], ["sprite.unknown-type"])

    def test_a_tunnel_to_the_games_server_is_missing_and_a_refusal_is_not(self):
        for status, code in ("200", 3), ("403", 0):
            tunnel = [(CLIENT, h2_headers(3, {":method": "CONNECT", ":authority": "a:1"})), (SERVER, h2_headers(3, {":status": status}))]
            path = self.capture(h2_start() + h2_websocket(1, "/global") + game(1) + tunnel + [(SERVER, h2_data(3, b"bytes"))])
            self.spritecap("validate", path, exit=code)

    def test_a_reset_during_the_init_leaves_it_incomplete(self):
        reset = SERVER, h2_frame(3, 0, 1, b"\0\0\0\2")
        self.spritecap("audit", self.capture(h2_start() + h2_websocket(1, "/global") + game(1, [INIT]) + [reset]), exit=3)

    def test_any_lost_segment_is_missing_and_reading_goes_on(self):
        capture = Capture(segment=30).tcp(h2_start() + h2_websocket(1, "/global") + game(1, [INIT, *PLAY * 4]))
        records = capture.records
        for lost in range(2, len(records) - 2):
            capture.records = records[:lost] + records[lost + 1 :]
            path = self.file("gap.pcap", capture.bytes())
            self.assertEqual({row["severity"] for row in self.rows("validate", path, exit=3)}, {"note"}, lost)
            if lost > 10:
                self.assertGreater(self.games(path)[0]["server_packets"]["count"], 34, lost)

    def test_a_last_frame_that_is_cut_off_is_excused(self):
        last = SERVER, h2_data(1, frame(PLAY[0]) + frame(PLAY[1]))[:-3]
        path = self.capture(h2_start() + h2_websocket(1, "/global") + game(1) + [last], close=None)
        self.spritecap("validate", path)
        self.assertEqual(self.games(path)[0]["server_packets"]["count"], 12)

    def test_streams_past_the_limit_are_refused(self):
        path = self.capture(h2_start() + h2_websocket(1, "/global") + game(1) + [get(n, "/") for n in range(3, 8300, 2)])
        self.assertEqual([row["code"] for row in self.rows("validate", path, exit=3)], ["limit.streams"])

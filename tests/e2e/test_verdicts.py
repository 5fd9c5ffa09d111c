"""What was not seen is never a pass, and a flaw of the recording is never a fault."""

import base64
import json
import struct

from harness import Case
from traffic import CLIENT, INIT, PLAY, SERVER, Capture, download, encoded, frame, h2_data, h2_start, har, har_entry, ip, layer, place, record, sprite, time_of, tls, upgrade

BAD = b"\x09 is no message"
HALF = layer() + sprite(1)
BOT = [(CLIENT, b"\x87"), layer() + encoded(1, 4, 4, 1, b"", "hero") + place(1, 1), *PLAY]
MAP = json.dumps({"blockTypes": [{"id": 1, "name": "stone"}], "blocks": {f"{x},0,0": 1 for x in range(99)}}).encode()


def game(path="/ws"):
    return Capture().game([INIT, *PLAY], path)


def closing(code):
    return [(SERVER, frame(struct.pack(">H", code), first=0x88))]


class Verdicts(Case):
    def run_on(self, capture, *args, exit):
        content = capture.bytes() if isinstance(capture, Capture) else capture
        return " ".join("".join(self.spritecap(*args, self.file("input", content), exit=exit)).split())

    def assert_gates(self, capture, exit, says=""):
        good = self.file("good", game().bytes())
        for gate in (["validate"], ["audit", "--max-init", "1MB"], ["diff", good, "--max-growth", "5%"]):
            self.assertIn(says, self.run_on(capture, *gate, exit=exit))

    def unread(self, capture):
        return self.json("report", self.file("input", capture.bytes()))["unread"]


class Inits(Verdicts):
    def test_one_that_placed_no_object_is_not_complete(self):
        for ending, close in [([], CLIENT), ([], SERVER), (closing(1011), SERVER), (closing(1000), None)]:
            capture = Capture().tcp(upgrade("/ws") + [(SERVER, frame(HALF))] + ending, close=close)
            self.assert_gates(capture, 3, "inits that stop short")
            self.run_on(capture, "export", "--init", self.scratch / "baseline", exit=3)
            self.assertFalse((self.scratch / "baseline").exists())

    def test_raw_files_and_init_packets_are_taken_at_their_word(self):
        self.run_on(HALF, "audit", "--max-init", "1MB", exit=0)
        self.run_on(Capture().game([HALF]), "audit", "--init-packets", 1, exit=0)

    def test_a_server_that_fails_before_play_may_have_had_more_to_send(self):
        self.run_on(Capture().tcp(upgrade("/ws") + [(SERVER, frame(INIT))] + closing(1011)), "audit", exit=3)
        self.run_on(Capture().tcp(upgrade("/ws") + [(SERVER, frame(INIT))] + closing(1000)), "audit", exit=0)

    def test_only_a_client_may_leave_and_only_if_its_endpoint_is_whole_elsewhere(self):
        self.assert_gates(Capture().game([HALF], "/ws").game([INIT, *PLAY], "/ws"), 0)
        self.assert_gates(Capture().game([HALF], "/ws", close=SERVER).game([INIT, *PLAY], "/ws"), 3)
        self.assert_gates(game().game([HALF], "/other"), 3)

    def test_a_client_that_left_early_does_not_stand_for_its_endpoint(self):
        reloaded = Capture().game([INIT], "/ws").game([INIT, sprite(2, "map"), *PLAY], "/ws")
        self.assertIn("2 'map' added", self.run_on(reloaded, "diff", self.file("good", game().bytes()), "--max-growth", "5%", exit=1))

    def test_packets_of_new_definitions_continue_it(self):
        more = [sprite(number) for number in range(2, 6)]
        init = self.json("report", self.file("a", Capture().game([INIT, *more, sprite(1), sprite(6)]).bytes()))["connections"][0]["init"]
        self.assertEqual((init["packets"], init["bytes"]), (5, len(INIT) + sum(map(len, more))))

    def test_the_end_of_a_capture_may_cut_off_play_but_not_a_definition(self):
        for packet, exit in [(b"".join(PLAY * 20), 0), (sprite(2, level=0, width=30, height=30), 3)]:
            capture = Capture().game([INIT, packet], close=None)
            del capture.records[-1]
            self.run_on(capture, "audit", exit=exit)

    def test_a_server_that_breaks_off_its_own_packet_is_not_excused(self):
        pieces = upgrade("/ws") + [(SERVER, frame(INIT) + frame(PLAY[0]) + frame(PLAY[1])[:-3])]
        self.run_on(Capture().tcp(pieces, close=SERVER), "validate", exit=3)
        self.run_on(Capture().tcp(pieces, close=CLIENT), "validate", exit=0)


class Servers(Verdicts):
    def test_the_games_path_speaks_its_protocol(self):
        self.assert_gates(game().game([BAD], "/ws"), 1, "sprite.unknown-type")
        self.assert_gates(Capture().game([BAD], "/ws").game([INIT, *PLAY], "/ws"), 3, "before it was known")
        self.assert_gates(game().game([BAD], "/chat"), 0)
        self.assert_gates(game().game([BAD], "/ws", port=9090), 0)

    def test_what_cannot_be_read_is_missing_only_on_the_games_server(self):
        unreadable = {
            "encrypted": lambda capture, port: capture.tcp(tls(300), port=port),
            "unrecognised": lambda capture, port: capture.tcp([(CLIENT, b"\x10 some other protocol")], port=port),
            "unfollowed": lambda capture, port: capture.tcp(h2_start() + [(SERVER, h2_data(7, b"unasked"))], port=port),
            "udp": lambda capture, port: capture.udp(b"\x40" + bytes(99), port),
        }
        for cause, add in unreadable.items():
            self.assert_gates(add(game(), 8080), 3)
            self.assert_gates(add(Capture(), 8080).game([INIT, *PLAY], "/ws"), 3)
            self.assert_gates(add(game(), 9090), 0)
            own, other = self.unread(add(game(), 8080))[cause], self.unread(add(game(), 9090))[cause]
            self.assertEqual((own["game_bytes"], other["game_bytes"]), (other["bytes"], 0))
            self.assertGreater(other["bytes"], 0)

    def test_a_handshake_without_data_is_not_missing(self):
        self.assert_gates(game().tcp([]).tcp(tls()).tcp(tls(2)).tcp(upgrade("/ws")), 0)
        self.assert_gates(game().udp(b"\xc0\0\0\0\1" + bytes(1200)), 0)

    def test_frames_that_are_passed_over_are_counted(self):
        capture = game().udp(bytes(100), 53)
        capture.records.append(record(0, ip(1, bytes(44))))
        self.assertEqual({cause: row["bytes"] for cause, row in self.unread(capture).items()}, {"udp": 100, "not-tcp": 64})
        self.assertRegex(self.run_on(capture, "report", exit=0), "NOT READ .* UDP, or QUIC whose start was not recorded 100 B")
        self.assertEqual(self.unread(game()), {})

    def test_frames_of_an_unknown_link_type_may_be_the_games(self):
        self.assert_gates(game().bytes() + game().bytes(link_type=147), 3, "unknown link type")

    def test_acknowledgements_show_a_direction_that_was_not_captured(self):
        capture = game()
        before = len(capture.records)
        capture.game([INIT, *PLAY], "/ws")
        capture.records[before:] = [each for each in capture.records[before:] if each[36:38] != struct.pack(">H", 8080)]
        self.assert_gates(capture, 3, "gaps in the recording")

    def test_a_fault_on_another_path_of_the_games_server_counts(self):
        broken = upgrade("/chat") + [(SERVER, frame(b"", first=0x83))]
        self.run_on(game().tcp(broken), "validate", exit=1)
        self.run_on(game().tcp(broken, port=9090).game([INIT, *PLAY], port=9090), "validate", exit=3)

    def test_path_cannot_rule_out_a_connection_without_one_but_conn_can(self):
        capture = game().tcp(tls(300))
        self.run_on(capture, "validate", "--path", "/ws", exit=3)
        self.run_on(capture, "validate", "--conn", 1, exit=0)
        self.run_on(game().game([HALF], "/other", close=SERVER), "validate", "--path", "/ws", exit=0)

    def test_a_baseline_is_not_made_of_a_late_joiner(self):
        export = ["export", "--init", self.scratch / "baseline"]
        first_lost, last_lost = game().game([INIT, *PLAY], "/ws"), game().game([INIT, *PLAY], "/ws")
        del first_lost.records[4], last_lost.records[len(game().records) + 4]
        self.run_on(first_lost, *export, exit=3)
        self.run_on(last_lost, *export, exit=0)

    def test_merged_reports_add_up_what_was_not_read(self):
        report = self.file("report", self.run_on(game().udp(bytes(100)), "report", "--format", "json", exit=0))
        merged = self.json("report", "--merge", report, report)["unread"]
        self.assertEqual(merged, {"udp": {"count": 2, "bytes": 200, "game_count": 2, "game_bytes": 200}})


class Handshakes(Verdicts):
    ACCEPT = "Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"  # the example of RFC 6455
    UPGRADE = "Upgrade: WebSocket\r\nConnection: keep-alive, upgrade\r\n"

    def shake(self, answer, offer="", exit=1):
        request = f"GET /ws HTTP/1.1\r\n{self.UPGRADE}Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n{offer}\r\n"
        pieces = [(CLIENT, request.encode()), (SERVER, f"HTTP/1.1 101 OK\r\n{answer}\r\n".encode()), (SERVER, frame(INIT))]
        return self.run_on(Capture().tcp(pieces), "validate", exit=exit)

    def test_what_a_browser_refuses_is_an_error(self):
        sound, deflate, chat = self.UPGRADE + self.ACCEPT, "Sec-WebSocket-Extensions: permessage-deflate", "Sec-WebSocket-Protocol: chat\r\n"
        self.shake(sound, exit=0)
        self.shake(f"{sound}{deflate}\r\n{chat}", f"{deflate}; client_max_window_bits\r\nSec-WebSocket-Protocol: a, chat\r\n", exit=0)
        self.assertIn("websocket.bad-handshake", self.shake(sound.replace("s3p", "s4p")))
        self.assertIn("found none", self.shake(self.UPGRADE))
        self.assertIn("Connection: Upgrade", self.shake("Upgrade: websocket\r\n" + self.ACCEPT))
        self.assertIn("'permessage-deflate', which the client did not offer", self.shake(f"{sound}{deflate}\r\n"))
        self.assertIn("Sec-WebSocket-Protocol", self.shake(sound + chat))


class Maps(Verdicts):
    def chunks(self, *chunks):
        """A Hytopia packet of chunks that are full of one block each."""

        def chunk(x, block):
            return b"\x82\xa1c\x93" + bytes([x, 0, 0]) + b"\xa1b\xdc\x10\0" + bytes([block]) * 4096

        return b"\x93\x25" + bytes([0x90 + len(chunks)]) + b"".join(chunk(*each) for each in chunks) + b"\x01"

    def test_a_world_is_all_the_chunks_of_its_connection(self):
        first, second = self.chunks((0, 1)), self.chunks((16, 1))
        diff = ["diff", self.file("old", Capture().game([first, second], "/").bytes()), "--same-content"]
        self.run_on(Capture().game([self.chunks((0, 1), (16, 1))], "/"), *diff, exit=0)
        self.assertIn("4,096 differences", self.run_on(Capture().game([first, self.chunks((16, 2))], "/"), *diff, exit=1))
        self.assertIn("came later on one side", self.run_on(Capture().game([first], "/"), *diff, exit=3))
        with_gap = Capture().game([first, second], "/")
        del with_gap.records[5]
        self.run_on(with_gap, *diff, exit=3)

    def test_a_download_with_errors_is_not_dropped(self):
        broken = download(MAP[:40] + b"]]")
        self.assertIn("map.bad-json", self.run_on(game().tcp(broken), "validate", exit=1))
        self.assertIn("note map.bad-json", self.run_on(game().tcp(broken, port=9090), "validate", exit=0))

    def test_a_range_is_a_map_only_if_it_is_all_of_one(self):
        def ranged(body, first, size, kind="application/json"):
            headers = f"Content-Range: bytes {first}-{first + len(body) - 1}/{size}\r\nContent-Type: {kind}\r\n"
            return game().tcp(download(body, status="206 Partial Content", headers=headers))

        wrong = MAP.replace(b'"5,0,0": 1', b'"5,0,0": 300')
        self.assertIn("map.block-id-range", self.run_on(ranged(wrong, 0, len(wrong)), "validate", exit=1))
        self.run_on(ranged(MAP[:200], 0, len(MAP)), "validate", exit=3)
        self.run_on(ranged(MAP[200:], 200, len(MAP)), "validate", exit=3)
        self.run_on(ranged(bytes(99), 200, 9999, "audio/mpeg"), "validate", exit=0)


class Har(Verdicts):
    def beside_a_game(self, content, host="localhost:8080", **response):
        entry = {"request": {"url": f"http://{host}/map"}, "response": {"status": 200, "content": content, **response}}
        return har(entry, har_entry([INIT, *PLAY])).encode()

    def test_an_entry_without_its_messages_is_missing(self):
        def without(url, **members):
            return har({"request": {"url": url}, "response": {"status": 101}, **members}, har_entry([INIT, *PLAY])).encode()

        self.assertIn("without", self.run_on(without("ws://localhost:8080/player"), "validate", exit=3))
        self.run_on(without("ws://localhost:9090/chat"), "validate", exit=0)
        self.run_on(without("ws://localhost:8080/player", _webSocketMessages=[]), "validate", exit=0)

    def test_a_cut_or_damaged_body_is_not_the_senders_fault(self):
        cut, length = MAP[:200].decode(), [{"name": "Content-Length", "value": str(len(MAP))}]
        self.run_on(self.beside_a_game({"size": len(MAP), "text": cut}), "validate", exit=3)
        self.run_on(self.beside_a_game({"size": 200, "text": cut}, bodySize=len(MAP)), "validate", exit=3)
        self.run_on(self.beside_a_game({"size": 200, "text": cut}, headers=length), "validate", exit=3)
        coded = [*length, {"name": "Content-Encoding", "value": "gzip"}]
        self.run_on(self.beside_a_game({"size": 200, "text": cut}, headers=coded), "validate", exit=1)
        self.run_on(self.beside_a_game({"size": 200, "text": base64.b64encode(MAP[:200]).decode(), "encoding": "base64"}), "validate", exit=1)

    def test_a_body_that_was_left_out_is_missing_if_it_may_be_a_map(self):
        self.run_on(self.beside_a_game({"size": 5000, "mimeType": "application/octet-stream"}), "validate", exit=3)
        self.run_on(self.beside_a_game({"size": 5000, "mimeType": "text/javascript"}), "validate", exit=0)
        self.run_on(self.beside_a_game({"size": 5000}, host="example.test"), "validate", exit=0)


class Rates(Verdicts):
    STEADY = [INIT, *(place(1, 1, x) * 10 for x in range(100))]
    LIMIT = ["audit", "--max-rate", 25 * 120]

    def test_a_step_of_the_clock_is_no_breach(self):
        self.run_on(Capture().game(self.STEADY), *self.LIMIT, exit=0)
        for end, by in [(None, -5), (None, -0.2), (51, 3600), (51, -3600)]:
            capture = Capture().game(self.STEADY)
            capture.records[50:end] = [record(time_of(each) + by, each[16:]) for each in capture.records[50:end]]
            self.assertIn("clock steps back", self.run_on(capture, *self.LIMIT, exit=3))

    def test_a_segment_that_was_sent_again_is_no_burst(self):
        capture = Capture().game(self.STEADY)
        capture.records.insert(60, record(time_of(capture.records[60]), capture.records.pop(40)[16:]))
        self.run_on(capture, "audit", "--max-rate", 26 * 120, exit=0)

    def test_there_is_no_rate_without_times(self):
        entry = har_entry(self.STEADY)
        for message in entry["_webSocketMessages"]:
            message["time"] = -1
        self.assertIn("without times", self.run_on(har(entry).encode(), *self.LIMIT, exit=3))

    def test_a_breach_names_the_labels_of_its_own_second(self):
        packets = [INIT + sprite(2, "rain"), *self.STEADY[1:], *[place(9, 2) * 200] * 3, *self.STEADY[1:]]
        self.assertIn("it goes to 600 objects of 'rain' (7.20 kB), 220 objects of 'hero'", self.run_on(Capture().game(packets), *self.LIMIT, exit=1))
        self.assertIn("200 objects of 'rain'", self.run_on(Capture().game(packets), "audit", "--max-packet", 2000, exit=1))


class NothingIgnored(Verdicts):
    def test_bots_and_players_can_be_chosen(self):
        late_bot = [layer(), *BOT]  # its Sprites Off crosses the server's first packet
        both = self.file("both", game().game(late_bot, "/ws").bytes())
        for option, wanted in [("--sprites-off", [(2, True, 12)]), ("--sprites-on", [(1, False, 11)])]:
            connections = self.json("report", both, option)["connections"]
            self.assertEqual([(each["id"], each["sprites_off"], each["server_packets"]["count"]) for each in connections], wanted)
        self.run_on(game(), "diff", both, "--sprites-on", "--max-growth", 0, exit=0)
        self.assertIn("--sprites-off", self.run_on(game(), "validate", "--sprites-off", exit=3))
        self.run_on(game().game([*BOT, BAD], "/ws"), "validate", "--sprites-on", exit=0)
        self.run_on(game().game([*BOT, BAD], "/ws"), "validate", "--sprites-off", exit=1)
        self.run_on(BOT[1], "validate", "--sprites-off", exit=0)
        self.run_on(INIT, "validate", "--sprites-off", exit=3)

    def test_a_client_that_may_be_either_is_missing_from_both(self):
        capture = game().game(BOT, "/ws").game([INIT, *PLAY], "/ws")
        del capture.records[-13]
        self.run_on(capture, "validate", "--sprites-off", exit=3)
        self.run_on(capture, "validate", "--sprites-on", exit=3)

    def test_options_that_would_be_ignored_are_refused(self):
        for says, *args in [
            ("twice", "audit", "--max-init", 100, "--max-init", "5MB"),
            ("twice", "report", "--conn", 1, "--conn", 2),
            ("twice", "report", "--format", "json", "--format", "text"),
            ("either", "report", "--sprites-on", "--sprites-off"),
            ("URL", "report", "--header", "A: b"),
            ("wss://", "report", "--cacert", "ca.pem"),
            ("-i", "report", "-p"),
            ("read to its end", "report", "--duration", 5),
            ("--keylog", "report", "--merge", "--keylog", "keys"),
            ("null goes only", "messages", "--filter", "wire_bytes < null"),
        ]:
            self.assertIn(says, self.run_on(game(), *args, exit=2))
        self.assertIn("-f needs frames", self.run_on(INIT, "report", "-f", "tcp", exit=2))

    def test_text_packets_are_messages(self):
        capture = Capture().tcp(upgrade("/ws") + [(SERVER, frame(INIT)), (SERVER, frame(b"a needle", first=0x81))])
        self.assertIn("'a needle'", self.run_on(capture, "audit", "--deny", "type == text", exit=1))
        rows = self.rows("messages", self.file("a", capture.bytes()), "--filter", "text == *needle")
        self.assertEqual([(row["type"], row["text"]) for row in rows], [("text", "a needle")])

    def test_sprite_label_covers_definitions_and_objects(self):
        rows = self.rows("messages", self.file("a", INIT))
        self.assertEqual([row.get("sprite_label") for row in rows], [None, None, "hero", "hero"])

    def test_merge_refuses_a_type_that_it_does_not_know(self):
        report = self.run_on(game(), "report", "--format", "json", exit=0).replace("define-object", "define-dragon")
        self.assertIn("'define-dragon'", self.run_on(report.encode(), "report", "--merge", exit=2))

    def test_diff_says_when_it_pairs_two_paths(self):
        old, new = self.file("old", game("/global").bytes()), self.file("new", game("/player").bytes())
        self.assertIn("/global against /player", self.spritecap("diff", old, new)[0])
        self.assertEqual(self.json("diff", old, new)["endpoints"][0]["old_path"], "/global")

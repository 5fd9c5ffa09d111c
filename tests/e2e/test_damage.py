"""However a sound recording is damaged, the sender is not blamed, and a fault in it is not passed.

ROUNDS=N in the environment tries more seeds.
"""

import os
import random
import subprocess
import zlib

from harness import PROGRAM, Case
from traffic import CLIENT, SERVER, TUNNELS, Capture, frame, layer, place, record, sprite, time_of, tls, upgrade

ROUNDS = int(os.environ.get("ROUNDS", 250))
MALFORMED = [b"\x09malformed", sprite(9, width=0), place(1, 1, on_layer=7), sprite(9)[:-3]]


def noise(dice, number, side):
    return sprite(number, f"art {number}", side, side, dice.randbytes(side * side * 4))


class Player:
    """A later player's init is larger, as it has the state of the match."""

    def __init__(self, dice, number, art, path):
        self.start, self.port, self.path = number * dice.uniform(0.1, 0.6), 20000 + number, path
        self.deflates, self.closes = dice.random() < 0.25, dice.choice([CLIENT, SERVER, None])
        state = b"".join(place(100 + other, 1) for other in range(number * 5))
        self.packets = [(SERVER, layer() + art[0] + place(1, 1) + state), *((SERVER, more) for more in art[1:])]
        for tick in range(dice.randrange(30, 70)):
            self.packets.append((SERVER, b"".join(place(1 + n, 1, tick, n) for n in range(dice.randrange(1, 20)))))
            if dice.random() < 0.3:
                self.packets.append((CLIENT, b"\x84\x01"))

    def pieces(self):
        if not self.deflates:
            return upgrade(self.path) + [(side, frame(data, side)) for side, data in self.packets]
        packers = [zlib.compressobj(wbits=-15), zlib.compressobj(wbits=-15)]
        deflated = ((side, packers[side].compress(data) + packers[side].flush(zlib.Z_SYNC_FLUSH)) for side, data in self.packets)
        agreed = upgrade(self.path, "Sec-WebSocket-Extensions: permessage-deflate\r\n")
        return agreed + [(side, frame(data[:-4], side, 0xC2)) for side, data in deflated]

    def capture(self, pieces=None):
        capture = Capture()
        capture.time, capture.ports = self.start, iter([self.port])
        return capture.tcp(pieces or self.pieces(), close=self.closes)


def players_of(dice):
    art = [noise(dice, 1 + n, dice.randrange(4, 50)) for n in range(dice.randrange(1, 4))]
    path = dice.choice(["/player", "/ws"])
    return [Player(dice, number, art, path) for number in range(dice.randrange(2, 5))]


def merged(captures):
    whole = Capture()
    whole.records = sorted((each for capture in captures for each in capture.records), key=time_of)
    return whole


def recorded_badly(dice, player):
    kind = dice.random()
    if kind < 0.1:
        return player.capture(tls(300) + [(side, b"\x17\3\3\0\x40" + bytes(64)) for side, _ in player.packets])
    if kind < 0.15:
        return player.capture([(side, dice.randbytes(len(data))) for side, data in player.pieces()])
    return player.capture().edit(dice.choice(list(TUNNELS.values()))) if kind < 0.4 else player.capture()


def drop(dice, records):
    for _ in range(dice.choice([0, 1, 1, 3, 10])):
        at = dice.randrange(len(records) if dice.random() < 0.5 else min(len(records), 25))
        del records[at : at + dice.choice([1, 1, 2, 5])]


def step_clock(dice, records):
    at, by = dice.randrange(len(records)), dice.choice([-3600, -5, -0.5, -0.1, 0.5, 5, 3600])
    for index in range(at, dice.choice([at + 1, len(records)])):
        records[index] = record(time_of(records[index]) + by, records[index][16:])


def damaged(dice, players, keep_until=None):
    """With `keep_until`, nothing before that time is cut off either end."""
    capture = merged(recorded_badly(dice, player) for player in players)
    records = capture.records
    if dice.random() < 0.3:
        kept = sum(time_of(each) <= keep_until for each in records) if keep_until else 50
        del records[dice.randint(kept, max(kept, len(records))) :]
    if dice.random() < 0.2 and not keep_until:
        del records[: dice.randrange(20)]
    drop(dice, records)
    if records and dice.random() < 0.4:
        step_clock(dice, records)
    return capture.bytes()[: -dice.choice([1, 9, 30]) if dice.random() < 0.2 else None]


class Damage(Case):
    def gates(self, players):
        """Commands that the sound recording just passes."""
        sound = self.file("sound", merged(player.capture() for player in players).bytes())
        wide = ["--max-init", "1GB", "--max-packet", "1GB", "--max-sprite", "1GB", "--max-rate", "1GB"]
        worst = {check["check"]: check["worst"] for check in self.json("audit", sound, *wide)["checks"]}
        budgets = [f"--{name}={limit}" for name, limit in worst.items()]
        return [["validate"], ["audit", *budgets, "--require", "label == 'art 1'"], ["diff", sound, "--max-growth", "0", "--same-pixels"]]

    def assert_never(self, code, gates, content, seed):
        path = self.file("damaged", content)
        for gate in gates:
            done = subprocess.run([PROGRAM, *gate, path], capture_output=True, text=True)
            self.assertIn(done.returncode, {0, 1, 3} - {code}, f"seed {seed}: {gate}\n{done.stdout}{done.stderr}")

    def test_a_sound_sender_is_never_blamed(self):
        for seed in range(ROUNDS):
            dice = random.Random(seed)
            players = players_of(dice)
            self.assert_never(1, self.gates(players), damaged(dice, players), seed)

    def test_a_malformed_packet_is_never_passed(self):
        for seed in range(ROUNDS):
            dice = random.Random(seed)
            players = players_of(dice)
            gates, culprit = self.gates(players), dice.choice(players)
            at = dice.choice([0, 1, dice.randrange(15)])
            culprit.packets.insert(at, (SERVER, dice.choice(MALFORMED)))
            if dice.random() < 0.2:
                del culprit.packets[at + 1 : -15]
            # Drops up to the end of a connection are a cut, so some of it must follow the packet.
            until = time_of(culprit.capture().records[0]) + 0.04 * (at + 16)
            self.assert_never(0, gates, damaged(dice, players, until), seed)

"""Output does not depend on the number of cores."""

import os
import random

from harness import Case
from traffic import Capture, indexed, layer, place, sprite, swap


class Cores(Case):
    def test_one_core_gives_what_many_do(self):
        noise = random.Random(1)

        def art(number):
            plane = bytes(noise.choices(range(9 if number % 41 else 10), k=4096))
            packet = (indexed(number, 64, 64, noise.randbytes(36), plane), swap(number, 64, 64, number - 1, noise.randbytes(36)), sprite(number, "a", 32, 32, plane))[number % 3]
            return packet[:-9] + b"\xff" + packet[-8:] if number % 37 == 2 else packet

        packets = [layer() + sprite(0) + place(0, 0), *(b"".join(art(3 + 12 * tick + n) for n in range(12)) for tick in range(80))]
        capture, one_core = self.file("art.pcap", Capture().game(packets).bytes()), {min(os.sched_getaffinity(0))}
        for command, code in (("validate", 1), ("sprites", 0), ("report", 0), ("savings", 0)):
            arguments = (command, capture, "--format", "json")
            alone = self.spritecap(*arguments, exit=code, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
            self.assertEqual(self.spritecap(*arguments, exit=code), alone)
        self.assertGreater(len(self.rows("validate", capture, exit=1)), 20)

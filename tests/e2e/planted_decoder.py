"""A decoder of server packets with one fault of each kind that `fuzz --exec` reports.

It gives the validator's verdict, which it asks for, except where a fault is planted.
Usage: planted_decoder.py SPRITECAP FILE
"""

import os
import signal
import struct
import sys
import time

SIZES = {2: 12, 3: 3, 4: 1, 5: 6, 6: 4, 7: 3}


def messages(data):
    """Yields the type, fixed fields and payload of each message, as far as they can be framed."""
    at = 0
    while at < len(data):
        kind = data[at]
        if kind in SIZES:
            size, payload = SIZES[kind], b""
        elif kind in (1, 8):
            start = at + (11 if kind == 1 else 12)
            payload = data[start : start + int.from_bytes(data[start - 4 : start], "little")]
            end = start + len(payload)
            size = end + 2 + int.from_bytes(data[end : end + 2], "little") - at
        else:
            return
        if at + size > len(data):
            return
        yield kind, data[at + 1 : at + size], payload
        at += size


def main(spritecap, path):
    with open(path, "rb") as file:
        data = file.read()
    for kind, fields, payload in messages(data):
        if kind == 6 and fields[1] > 9:
            os.kill(os.getpid(), signal.SIGSEGV)  # as if it indexed a table of layer types
        if kind == 5 and 0 in struct.unpack("<HH", fields[1:]):
            time.sleep(60)  # as if it tiled the screen with an empty viewport
        if kind in (1, 8) and 0 in struct.unpack_from("<HH", fields, 2):
            sys.exit(0)  # an empty sprite is let through
        if kind == 1 and fields[12 + len(payload) :].decode(errors="replace").count("\ufffd"):
            sys.exit(1)  # a label that is not UTF-8 is only a warning
    os.execv(spritecap, [spritecap, "validate", path])


main(*sys.argv[1:])

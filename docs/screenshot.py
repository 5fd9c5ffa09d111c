"""Runs a command in tmux, types keys, and draws what is then on the screen as a PNG."""

import argparse
import os
import re
import shlex
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

Color = tuple[int, int, int]

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 10
BACKGROUND, FOREGROUND = (24, 26, 32), (214, 218, 226)
NAMED = [(24, 26, 32), (240, 98, 98), (140, 200, 120), (230, 192, 110),
         (44, 72, 130), (198, 120, 221), (92, 190, 206), (214, 218, 226)]
# Few systems have tmux-direct installed, so the pictures get their colours from this one.
TERMINFO = """screenshot-direct|tmux with direct colour,
\tRGB, colors#0x1000000, pairs#0x10000,
\tsetaf=\\E[%?%p1%{8}%<%t3%p1%d%e38;2;%p1%{65536}%/%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%d%;m,
\tsetab=\\E[%?%p1%{8}%<%t4%p1%d%e48;2;%p1%{65536}%/%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%d%;m,
\tuse=tmux-256color,
"""


@dataclass(frozen=True)
class Pen:
    foreground: Color = FOREGROUND
    background: Color = BACKGROUND
    bold: bool = False
    dim: bool = False
    reverse: bool = False


def indexed(index: int) -> Color:
    if index < 16:
        return NAMED[index % 8]
    if index >= 232:
        return (8 + 10 * (index - 232),) * 3
    red, green, blue = (step and 55 + 40 * step for step in ((index - 16) // 36, (index - 16) // 6 % 6, (index - 16) % 6))
    return red, green, blue


def restyle(pen: Pen, codes: Iterator[int]) -> Pen:
    for code in codes:
        if code == 0:
            pen = Pen()
        elif code in (1, 2, 7):
            pen = replace(pen, bold=pen.bold or code == 1, dim=pen.dim or code == 2, reverse=pen.reverse or code == 7)
        elif 30 <= code <= 49:
            if code % 10 == 8:
                color = indexed(next(codes)) if next(codes) == 5 else (next(codes), next(codes), next(codes))
            else:
                color = NAMED[code % 10] if code % 10 < 8 else FOREGROUND if code < 40 else BACKGROUND
            pen = replace(pen, foreground=color) if code < 40 else replace(pen, background=color)
    return pen


def cells(screen: str) -> Iterator[tuple[int, int, str, Pen]]:
    column, row, pen = 0, 0, Pen()
    for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", screen, re.DOTALL):
        if not character:
            pen = restyle(pen, (int(code or 0) for code in codes.split(";")))
        elif character == "\n":
            column, row = 0, row + 1
        else:
            yield column, row, character, pen
            column += 2 if unicodedata.east_asian_width(character) in "WF" else 1


def block(character: str) -> tuple[float, float, float, float] | None:
    """The part of its cell that a character fills. A font would leave seams between these."""
    if "▁" <= character <= "█":
        return 0, (ord("█") - ord(character)) / 8, 1, 1
    if "▉" <= character <= "▏":
        return 0, 0, 1 - (ord(character) - ord("█")) / 8, 1
    return {"▀": (0, 0, 1, 0.5), "─": (0, 0.5, 1, 0.56), "│": (0.45, 0, 0.56, 1)}.get(character)


def draw(screen: str, columns: int, rows: int) -> Image.Image:
    fonts = [ImageFont.truetype(name, 15) for name in ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf")]
    image = Image.new("RGB", (columns * CELL_WIDTH + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN), BACKGROUND)
    canvas = ImageDraw.Draw(image)
    for column, row, character, pen in cells(screen):
        ink, paper = (pen.background, pen.foreground) if pen.reverse else (pen.foreground, pen.background)
        if pen.dim:
            ink = ((ink[0] + paper[0]) // 2, (ink[1] + paper[1]) // 2, (ink[2] + paper[2]) // 2)
        x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
        for part, color in ((0, 0, 1, 1), paper), (block(character), ink):
            if part:
                left, top, right, bottom = (round(share * side) for share, side in zip(part, (CELL_WIDTH, CELL_HEIGHT) * 2))
                canvas.rectangle((x + left, y + top, x + right - 1, y + bottom - 1), color)
        if not block(character):
            canvas.text((x, y), character, ink, fonts[pen.bold])
    return image


def capture(command: list[str], keys: list[str], columns: int, rows: int, folder: Path) -> str:
    def tmux(*arguments: str) -> str:
        return subprocess.check_output(["tmux", "-u", "-f", os.devnull, "-S", str(folder / "socket"), *arguments], text=True)

    def settled() -> str:
        seen: list[str] = []
        while len(seen) < 100 and (len(seen) < 3 or len(set(seen[-3:])) > 1 or not seen[-1].strip()):
            time.sleep(0.1)
            seen.append(tmux("capture-pane", "-p", "-e", "-N"))
        return seen[-1]

    subprocess.run(["tic", "-x", "-o", str(folder), "-"], input=TERMINFO, text=True, check=True)
    terminal = ["env", "-u", "NO_COLOR", "LC_ALL=C.UTF-8", f"TERMINFO={folder}", "TERM=screenshot-direct"]
    tmux("new-session", "-d", "-x", str(columns), "-y", str(rows), shlex.join(terminal + command))
    try:
        for key in keys:
            settled()
            tmux("send-keys", "--", key)
        return settled()
    finally:
        tmux("kill-server")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="80x24", help="columns x rows")
    parser.add_argument("--keys", default="", help="as tmux send-keys names them, with spaces between")
    parser.add_argument("output", type=Path)
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    columns, rows = map(int, options.size.split("x"))
    with tempfile.TemporaryDirectory() as folder:
        screen = capture(options.command, shlex.split(options.keys), columns, rows, Path(folder))
    draw(screen, columns, rows).save(options.output, optimize=True)


if __name__ == "__main__":
    main()

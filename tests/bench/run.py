"""Times every command on every kind of input, small and large, in every output format."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from harness import BUILD, PROGRAM, SAMPLES  # noqa: E402
from inputs import MAKERS  # noqa: E402
from scenarios import SCENARIOS, Command  # noqa: E402

DOCUMENT = ("text", "json", "markdown")
ROWS = (*DOCUMENT, "jsonl", "csv")
# "{in}" and "{out}" stand for the input and for a scratch path.
TRAFFIC_JOBS = {
    "validate": ROWS, "report": DOCUMENT, "messages": ROWS, "sprites": ROWS, "packets": ROWS, "objects": ("text",), "savings": ("text",),
    "messages --sort x --top 10": ("text",), "messages --group-by type": ("text",), "messages --filter x>62": ("text",),
    "audit --max-init 1GB --max-sprite 1GB": DOCUMENT, "diff {in}": DOCUMENT, "repack": DOCUMENT, "repack --best": ("text",),
    "export --init {out}": ("text",), "export --scene {out}": ("text",), "export --sprites {out}": ("text",),
    "export --packets {out} --conn 1": ("text",), "repack --all": ("text",), "fuzz --out {out}": ("text",),
}  # fmt: skip
MAP_JOBS = {
    "validate": ROWS, "report": DOCUMENT, "maps": ROWS, "messages": ROWS, "diff {in}": DOCUMENT,
    "export --map {out}": ("text",), "fuzz --out {out}": ("text",),
}  # fmt: skip
HYTOPIA_JOBS = {**MAP_JOBS, "fields": ROWS, "audit --max-init 1GB": DOCUMENT, "export --init {out}": ("text",)}
DOCUMENT_JOBS = {
    "report": DOCUMENT, "messages": ROWS, "fields": ROWS,
    "audit --as websocket --max-init 1GB": ("text",), "diff --as websocket {in}": ("text",),
}  # fmt: skip
OTHER_GAMES = {"webtransport": HYTOPIA_JOBS, "json": DOCUMENT_JOBS, "msgpack": DOCUMENT_JOBS}
WORLD_BLOCKS = {"small": 5_000, "large": 1_000_000}


@dataclass
class Timing:
    input: str
    job: str
    seconds: float
    megabytes: float


def time_once(command: Command) -> tuple[float, float]:
    """Returns wall seconds and peak megabytes. GNU time stands between, as a child starts with its parent's peak."""
    start = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"failed: {' '.join(map(str, command))}\n{done.stderr}")
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024


def time_job(path: Path, job: str, output_format: str, runs: int) -> Timing:
    keys = path.with_suffix(".keys")
    results = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as scratch:
            words = [word.format(**{"in": path, "out": f"{scratch}/out"}) for word in job.split()]
            options = ["--format", output_format, *(["--keylog", str(keys)] if keys.exists() else [])]
            results.append(time_once([str(PROGRAM), *words, str(path), *options]))
    seconds, megabytes = min(results)
    return Timing(str(path.relative_to(BUILD / "bench")), f"{job} ({output_format})", seconds, megabytes)


def time_scenario(scale: str, name: str, job: str, runs: int) -> Timing:
    with tempfile.TemporaryDirectory() as scratch, SCENARIOS[name, job](BUILD / "bench" / scale, Path(scratch)) as command:
        return Timing(f"{scale}/{name}", job, *min(time_once(command) for _ in range(runs)))


def make_inputs(scale: str) -> list[tuple[Path, dict[str, tuple[str, ...]]]]:
    folder = BUILD / "bench" / scale
    (folder / "maps").mkdir(parents=True, exist_ok=True)
    for name, make in MAKERS.items():
        if not (folder / name).exists():
            make(folder / name, scale == "large")
    if not any((folder / "maps").iterdir()):
        subprocess.run([BUILD / "bench-maps", "--write", folder / "maps", str(WORLD_BLOCKS[scale])], check=True, stdout=subprocess.DEVNULL)
    traffic = [(folder / name, OTHER_GAMES.get(name, TRAFFIC_JOBS)) for name in MAKERS]
    return traffic + [(path, MAP_JOBS) for path in sorted((folder / "maps").iterdir())]


def show(timing: Timing) -> None:
    size = (BUILD / "bench" / timing.input).stat().st_size
    figures = f"{timing.seconds * 1000:8.1f} ms {size / timing.seconds / 1e6:7.0f} MB/s {timing.megabytes:5.0f} MB"
    print(f"{timing.input:38}{timing.job:50}{figures}", flush=True)


def show_row_rates(timings: list[Timing]) -> None:
    rows = subprocess.run([PROGRAM, "messages", BUILD / "bench/large/ticks", "--format", "csv"], capture_output=True).stdout.count(b"\n") - 1
    for timing in timings:
        if timing.input == "large/ticks" and timing.job.startswith("messages ("):
            print(f"{timing.job:24}{rows / timing.seconds / 1e6:5.1f} million rows a second")


def show_against_tshark(timings: list[Timing], runs: int) -> None:
    for timing in timings:
        path = BUILD / "bench" / timing.input
        if timing.input.startswith("large") and timing.job == "report (text)" and path.with_suffix(".keys").exists():
            command = ["tshark", "-n", "-q", "-z", "io,phs", "-o", f"tls.keylog_file:{path.with_suffix('.keys')}", "-r", str(path)]
            seconds, _ = min(time_once(command) for _ in range(runs))
            print(f"{timing.input:24}report is {seconds / timing.seconds:.1f} times as fast as tshark's {seconds * 1000:.0f} ms")


def show_harness_rates() -> None:
    decoders, count = SAMPLES / "decoders", 20_000
    for name, command in (("Node", f"node {decoders}/node-harness.js"), ("Chromium", f"node {decoders}/chromium-harness.js {decoders}/page.html")):
        seconds, _ = time_once([str(PROGRAM), "fuzz", str(SAMPLES / "village-0x08.pcap"), "--persistent", "--pixels", "--count", str(count), "--exec", command])
        print(f"The {name} harness takes {count / seconds:,.0f} mutants a second, with making them and starting it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the rows whose input and job hold all of these")
    parser.add_argument("--runs", type=int, default=3, help="the best of this many is shown")
    options = parser.parse_args()
    os.environ.pop("SSLKEYLOGFILE", None)
    timings = []
    for scale in WORLD_BLOCKS:
        for path, jobs in make_inputs(scale):
            for job, output_format in ((job, name) for job, names in jobs.items() for name in names):
                if all(word in f"{path.relative_to(BUILD)} {job} ({output_format})" for word in options.words):
                    timings.append(time_job(path, job, output_format, options.runs))
                    show(timings[-1])
        for name, job in SCENARIOS:
            if all(word in f"bench/{scale}/{name} {job}" for word in options.words):
                timings.append(time_scenario(scale, name, job, options.runs))
                show(timings[-1])
    for scale in WORLD_BLOCKS:
        print(f"\nThe slowest on {scale} inputs")
        for timing in sorted((t for t in timings if t.input.startswith(scale)), key=lambda t: -t.seconds)[:10]:
            show(timing)
    print()
    show_row_rates(timings)
    show_against_tshark(timings, options.runs)
    if all(word in "harnesses" for word in options.words):
        show_harness_rates()


if __name__ == "__main__":
    main()

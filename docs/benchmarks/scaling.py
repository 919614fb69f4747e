"""Measures how splatscope loads a large PLY, and how its frame time grows with splats and with pixels.

Needs Linux, numpy and pillow.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from splats import read_scene, write_ply

ORDERS = ["global", "queue:16", "exact"]
LOADS = 3
MEGABYTE = 1e6


@dataclass(frozen=True)
class Bench:
    binary: Path
    cameras: Path

    def run(self, scene: Path, size: tuple[int, int], *options: str) -> dict[str, Any]:
        """The report of `splatscope bench`, with the process's peak resident memory as `peak_bytes`."""
        view = ["--cameras", str(self.cameras), "--size", f"{size[0]}x{size[1]}"]
        command = [str(self.binary.resolve()), "bench", str(scene), "--json", *view, *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"this failed: {' '.join(command)}")
        return {**json.loads(output), "peak_bytes": 1024 * usage.ru_maxrss}


def write_scenes(scene: Path, folder: Path) -> None:
    splats = read_scene(scene)
    scenes = {"all.ply": splats, "tenth.ply": splats.take(np.arange(0, len(splats), 10))}
    for name, count in [("tiny.ply", 100), ("million.ply", 1_000_000)]:
        scenes[name] = splats.take(np.arange(count) % len(splats)).with_sh_degree(3)
    for name, whole in scenes.items():
        write_ply(folder / name, [whole], len(whole))


def report_loading(bench: Bench, folder: Path, size: tuple[int, int]) -> None:
    one_frame = ["--camera", "0", "--frames", "1"]
    runs = [bench.run(folder / "million.ply", size, *one_frame) for _ in range(LOADS)]
    # Last, so that it finds the shaders in the driver's cache, as all but the first of those did.
    tiny_peak = bench.run(folder / "tiny.ply", size, *one_frame)["peak_bytes"]
    load, upload, peak = (statistics.median(run[key] for run in runs) for key in ["load_ms", "upload_ms", "peak_bytes"])
    file, added = (folder / "million.ply").stat().st_size, peak - tiny_peak
    print(f"{runs[0]['adapter']}\n")
    print(f"A PLY of {runs[0]['splats']:,} splats at SH degree 3, {file / MEGABYTE:.0f} MB; medians of {LOADS} runs")
    print(f"  page cache to GPU     {load + upload:6.0f} ms: {load:.0f} to read, {upload:.0f} to upload")
    print(f"  GPU memory            {runs[0]['bytes_per_splat']:6.1f} bytes a splat")
    print(f"  peak resident memory  {peak / MEGABYTE:6.0f} MB, {peak / file:.2f} times the file")
    print(f"  the same, 100 splats  {tiny_peak / MEGABYTE:6.0f} MB, which is the driver's and the program's own")
    print(f"  their difference      {added / MEGABYTE:6.0f} MB, {added / file:.2f} times the file")


def report_scaling(bench: Bench, folder: Path, size: tuple[int, int], frames: int) -> None:
    doubled = (2 * size[0], 2 * size[1])
    print(f"\nframe_ms at {size[0]}x{size[1]}, and for all splats at {doubled[0]}x{doubled[1]}")
    print(f"  {'order':10}{'a tenth':>10}{'all':>10}{'ratio':>8}{'4x pixels':>12}{'ratio':>8}", flush=True)
    for order in ORDERS:
        tenth, whole, large = (
            bench.run(folder / name, picture, "--order", order, "--frames", str(frames))["frame_ms"]
            for name, picture in [("tenth.ply", size), ("all.ply", size), ("all.ply", doubled)]
        )
        print(
            f"  {order:10}{tenth:10.3f}{whole:10.3f}{whole / tenth:8.2f}{large:12.3f}{large / whole:8.2f}", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the splatscope program")
    parser.add_argument("scene", type=Path, help="a folder with a cameras.json, and a .sog file or a lod-meta.json")
    parser.add_argument("--frames", type=int, default=10, help="timed frames for each camera (10)")
    parser.add_argument("--size", type=int, nargs=2, default=[1920, 1080], metavar=("W", "H"), help="(1920 1080)")
    arguments = parser.parse_args()
    if not arguments.binary.is_file():
        parser.error(f"there is no file {arguments.binary}")

    bench, size = Bench(arguments.binary, arguments.scene / "cameras.json"), tuple(arguments.size)
    with tempfile.TemporaryDirectory() as name:
        # A child's peak memory starts from its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_scenes, arguments.scene, Path(name)).result()
        report_loading(bench, Path(name), size)
        report_scaling(bench, Path(name), size, arguments.frames)


if __name__ == "__main__":
    main()

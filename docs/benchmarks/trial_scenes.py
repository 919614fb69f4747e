"""Writes the scenes that `trial` draws, each as a PLY with one 4K camera in a cameras.json beside it.

Needs numpy and pillow.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from splats import Floats, Splats, read_scene, write_ply

GRID_SIDE = 6
SH_CONSTANT = 0.28209479


def write_camera(folder: Path, eye: Floats, target: Floats) -> None:
    """The camera sees 60 degrees from top to bottom, and +y is down."""
    forward = (target - eye) / np.linalg.norm(target - eye)
    right = np.cross([0, 1, 0], forward) / np.hypot(forward[0], forward[2])
    rotation = np.stack([right, np.cross(forward, right), forward], axis=1)
    pose = {"position": eye.tolist(), "rotation": rotation.tolist()}
    camera = {"id": 0, "img_name": "trial", "width": 3840, "height": 2160, "fx": 1870.6, "fy": 1870.6, **pose}
    (folder / "cameras.json").write_text(json.dumps([camera]))


def write_tiled(folder: Path, scene: Path, count: int) -> None:
    """Copies side by side on the ground, the middle ones first, seen from above one edge."""
    splats = read_scene(scene).with_sh_degree(3)
    low, high = np.percentile(splats.means, [2, 98], axis=0).astype(np.float32)
    step, middle = (high - low) * np.array([1, 0, 1], np.float32), (low + high) / 2
    cells = np.array([(x, 0, z) for x in range(GRID_SIDE) for z in range(GRID_SIDE)], np.float32) - (GRID_SIDE - 1) / 2
    if count > len(cells) * len(splats):
        raise SystemExit(f"the grid holds {len(cells) * len(splats)} splats of this scene")

    def copies() -> Iterator[Splats]:
        for cell, first in zip(sorted(cells, key=np.linalg.norm), range(0, count, len(splats)), strict=False):
            copy = replace(splats, means=splats.means + cell * step)
            yield copy if first + len(splats) <= count else copy.take(np.arange(count - first))

    write_ply(folder / "scene.ply", copies(), count)
    write_camera(folder, middle - np.array([0, 2 * step.max(), 2.5 * step[2]], np.float32), middle)


def write_layers(folder: Path, count: int, spread: float) -> None:
    """Faint discs that each fill the view, over a range of depths `spread` deep."""
    random = np.random.default_rng(1)

    def same(*values: float) -> Floats:
        return np.tile(np.array(values, np.float32), (count, 1))

    means = same(0, 0, 4) + same(0, 0, spread) * random.random((count, 1), np.float32)
    colors = (random.random((count, 1, 3), np.float32) - 0.5) / SH_CONSTANT
    splats = Splats(means, same(4, 4, -20), same(1, 0, 0, 0), same(0.005)[:, 0], colors)
    write_ply(folder / "scene.ply", [splats], count)
    write_camera(folder, np.zeros(3, np.float32), means[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", help="fog, coincident, or the folder of a SOG scene to tile")
    parser.add_argument("count", type=int, help="the number of splats")
    parser.add_argument("folder", type=Path, help="where to write")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    if arguments.kind in ("fog", "coincident"):
        write_layers(arguments.folder, arguments.count, spread=1 if arguments.kind == "fog" else 0)
    else:
        write_tiled(arguments.folder, Path(arguments.kind), arguments.count)


if __name__ == "__main__":
    main()

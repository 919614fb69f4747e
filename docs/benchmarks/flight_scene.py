"""Writes a large scene for `bench --fly`: copies of a scene side by side, with cameras that go from copy to copy.

Needs numpy and pillow.
"""

import argparse
import json
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from splats import Floats, Splats, read_scene, write_ply


def offsets_of_copies(splats: Splats, up_axis: int, copies: int) -> Floats:
    """The first copy stays where it is, and the others wind around it on the ground."""
    low, high = np.percentile(splats.means, [2, 98], axis=0)
    rings = math.isqrt(copies) // 2 + 1
    cells = product(range(-rings, rings + 1), repeat=2)
    spiral = sorted(cells, key=lambda cell: (max(map(abs, cell)), math.atan2(*cell)))
    return np.asarray(np.insert(np.array(spiral[:copies]), up_axis, 0, axis=1) * (high - low), dtype=np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path, help="the folder of a SOG scene with a cameras.json")
    parser.add_argument("count", type=int, help="the number of splats")
    parser.add_argument("folder", type=Path, help="where to write")
    arguments = parser.parse_args()
    splats, cameras = read_scene(arguments.scene), json.loads((arguments.scene / "cameras.json").read_bytes())
    down = np.mean([np.array(camera["rotation"])[:, 1] for camera in cameras], axis=0)
    firsts = range(0, arguments.count, len(splats))
    offsets = offsets_of_copies(splats, int(np.abs(down).argmax()), len(firsts))

    def copies() -> Iterator[Splats]:
        for offset, first in zip(offsets, firsts, strict=True):
            copy, left = replace(splats, means=splats.means + offset), arguments.count - first
            yield copy if left >= len(splats) else copy.take(np.arange(left))

    arguments.folder.mkdir(parents=True, exist_ok=True)
    write_ply(arguments.folder / "scene.ply", copies(), arguments.count)
    for number, camera in enumerate(cameras):
        camera["position"] = (offsets[number % len(offsets)] + camera["position"]).tolist()
    (arguments.folder / "cameras.json").write_text(json.dumps(cameras))


if __name__ == "__main__":
    main()

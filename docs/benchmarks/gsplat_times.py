"""Times gsplat on a scene's cameras, as `splatscope bench` times ours, and prints the result as JSON.

A time is the wall clock from the call until the GPU has finished: the median for each camera, averaged over the
cameras. Needs gsplat 1.5.3, torch with CUDA, numpy and pillow.
"""

import argparse
import itertools
import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gsplat
import numpy as np
import torch
from PIL import Image

from splats import Splats, read_scene

WARM_UP_SECONDS = 0.3

Draw = Callable[[], Any]


def on_gpu(array: Any) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(array, np.float32)).cuda()


def draws(splats: Splats, cameras: list[dict[str, Any]]) -> list[Draw]:
    """A call for each camera, with all of its arguments already on the GPU."""
    scene = [on_gpu(a) for a in (splats.means, splats.quats, np.exp(splats.log_scales), splats.opacities, splats.sh)]

    def draw(camera: dict[str, Any]) -> Draw:
        world_from_camera = np.eye(4)
        world_from_camera[:3, :3], world_from_camera[:3, 3] = camera["rotation"], camera["position"]
        width, height = int(camera["width"]), int(camera["height"])
        center_x, center_y = camera.get("cx", width / 2), camera.get("cy", height / 2)
        intrinsics = [[camera["fx"], 0, center_x], [0, camera["fy"], center_y], [0, 0, 1]]
        matrices = on_gpu([np.linalg.inv(world_from_camera)]), on_gpu([intrinsics])
        return partial(gsplat.rasterization, *scene, *matrices, width, height, sh_degree=splats.sh_degree, packed=False)

    return [draw(camera) for camera in cameras]


def milliseconds(draw: Draw) -> float:
    start = time.perf_counter()
    draw()
    torch.cuda.synchronize()
    return 1e3 * (time.perf_counter() - start)


def median_times(cameras: list[Draw], frames: int) -> list[float]:
    # The first round loads the kernels and grows torch's memory pool. The frames after it raise the GPU's clocks.
    for draw in cameras:
        milliseconds(draw)
    turns, warm_at = itertools.cycle(cameras), time.perf_counter() + WARM_UP_SECONDS
    while time.perf_counter() < warm_at:
        milliseconds(next(turns))
    rounds = [[milliseconds(draw) for draw in cameras] for _ in range(frames)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path, help="a folder with a cameras.json, and a .sog file or a lod-meta.json")
    parser.add_argument("--frames", type=int, default=30, help="timed frames for each camera (30)")
    parser.add_argument("--picture", type=Path, help="a PNG for the first camera's picture")
    arguments = parser.parse_args()
    if arguments.frames < 1:
        parser.error("--frames must be at least 1")

    torch.set_grad_enabled(False)
    splats, cameras = read_scene(arguments.scene), json.loads((arguments.scene / "cameras.json").read_bytes())
    calls = draws(splats, cameras)
    camera_ms = median_times(calls, arguments.frames)
    report = {
        "scene": arguments.scene.resolve().name,
        "gsplat": gsplat.__version__,
        "adapter": torch.cuda.get_device_name(),
        "splats": len(splats),
        "sh_degree": splats.sh_degree,
        "size": [cameras[0]["width"], cameras[0]["height"]],
        "frames": arguments.frames,
        "frame_ms": round(statistics.fmean(camera_ms), 4),
        "camera_ms": [round(ms, 4) for ms in camera_ms],
    }
    print(json.dumps(report))
    if arguments.picture:
        colors = calls[0]()[0][0].cpu().numpy()
        Image.fromarray((255 * colors.clip(0, 1) + 0.5).astype(np.uint8)).save(arguments.picture)


if __name__ == "__main__":
    main()

"""Reads SOG 2 scenes, bundled or streamed, and writes PLY, for the scripts in this folder."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Splats:
    """Each array has a row for each splat."""

    means: Floats
    log_scales: Floats
    quats: Floats
    """As w, x, y, z."""
    opacities: Floats
    sh: Floats
    """Splat, coefficient, channel. The constant term is first."""

    def __len__(self) -> int:
        return len(self.means)

    @property
    def sh_degree(self) -> int:
        return round(float(np.sqrt(self.sh.shape[1]))) - 1

    def arrays(self) -> list[Floats]:
        return [getattr(self, field.name) for field in fields(self)]

    def take(self, indices: NDArray[np.intp]) -> "Splats":
        return Splats(*(array[indices] for array in self.arrays()))

    def with_sh_degree(self, degree: int) -> "Splats":
        """Adds zero coefficients up to this degree."""
        added = (degree + 1) ** 2 - self.sh.shape[1]
        sh = np.pad(self.sh, [(0, 0), (0, added), (0, 0)])
        return Splats(self.means, self.log_scales, self.quats, self.opacities, sh)


def read_scene(folder: Path) -> Splats:
    """Reads the finest level of the folder's lod-meta.json, or else its one .sog file."""
    if not (folder / "lod-meta.json").is_file():
        bundles = list(folder.glob("*.sog"))
        if len(bundles) != 1:
            raise SystemExit(f"{folder}: give a folder that holds a lod-meta.json or one .sog file")
        return _read_sog(zipfile.Path(bundles[0]), "meta.json")
    index = json.loads((folder / "lod-meta.json").read_bytes())
    runs = set(_levels_and_files(index["tree"]))
    names = [index["filenames"][file] for level, file in sorted(runs) if level == min(runs)[0]]
    if index.get("environment"):
        names.append(index["environment"])
    parts = [_read_sog((folder / name).parent, Path(name).name) for name in names]
    degree = max(part.sh_degree for part in parts)
    return Splats(*map(np.concatenate, zip(*(part.with_sh_degree(degree).arrays() for part in parts), strict=True)))


def _levels_and_files(node: dict[str, Any]) -> Iterator[tuple[int, int]]:
    yield from ((int(level), run["file"]) for level, run in node.get("lods", {}).items())
    for child in node.get("children", []):
        yield from _levels_and_files(child)


def _read_sog(folder: Path | zipfile.Path, meta_name: str) -> Splats:
    meta = json.loads((folder / meta_name).read_bytes())
    if meta.get("version") != 2 or meta.get("model", "default") != "default":
        raise SystemExit(f"{folder}: these scripts read only SOG 2, trained without antialiasing")
    count = meta["count"]

    def pixels(field: str, file: int = 0) -> NDArray[np.uint8]:
        image = Image.open(BytesIO((folder / meta[field]["files"][file]).read_bytes()))
        return np.asarray(image.convert("RGBA")).reshape(-1, 4)

    def look_up(field: str, codes: NDArray[np.uint8]) -> Floats:
        codebook = meta[field]["codebook"]
        # JSON has no minus infinity, so some writers leave a null. It stands for one mean step below the next.
        first = codebook[1] + (codebook[1] - codebook[-1]) / 255 if codebook[0] is None else codebook[0]
        return np.array([first, *codebook[1:]], np.float32)[codes[:, :3]]

    steps = pixels("means")[:count, :3] + 256.0 * pixels("means", 1)[:count, :3]
    low, high = np.array(meta["means"]["mins"]), np.array(meta["means"]["maxs"])
    logs = low + (high - low) * steps / 65535
    means = np.copysign(np.expm1(np.abs(logs)), logs).astype(np.float32)

    colors = pixels("sh0")[:count]
    sh = look_up("sh0", colors)[:, None]
    if "shN" in meta:
        palette = look_up("shN", pixels("shN")).reshape(-1, (meta["shN"]["bands"] + 1) ** 2 - 1, 3)
        labels = pixels("shN", 1)[:count].astype(np.intp)
        sh = np.concatenate([sh, palette[labels[:, 0] + 256 * labels[:, 1]]], axis=1)
    log_scales = look_up("scales", pixels("scales")[:count])
    return Splats(means, log_scales, _quats(pixels("quats")[:count]), (colors[:, 3] / 255).astype(np.float32), sh)


def _quats(pixels: NDArray[np.uint8]) -> Floats:
    """Each pixel has three components, and in alpha which one was left out for being the largest."""
    kept = (pixels[:, :3] / 127.5 - 1) / np.sqrt(2)
    left_out = np.arange(252, 256) == pixels[:, 3:]
    quats = np.empty(left_out.shape, np.float32)
    quats[left_out] = np.sqrt(np.maximum(0, 1 - (kept**2).sum(axis=1)))
    quats[~left_out] = kept.ravel()
    return quats


def write_ply(path: Path, parts: Iterable[Splats], count: int) -> None:
    """Writes `count` splats in the layout of the original trainer, a part at a time."""
    with path.open("wb") as file:
        for part in parts:
            columns = _ply_columns(part)
            if file.tell() == 0:
                properties = "".join(f"property float {name}\n" for names in columns for name in names.split())
                header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n{properties}end_header\n"
                file.write(header.encode())
            np.concatenate(list(columns.values()), axis=1, dtype="<f4").tofile(file)


def _ply_columns(splats: Splats) -> dict[str, Floats]:
    rest = splats.sh[:, 1:].transpose(0, 2, 1).reshape(len(splats), -1)
    opacities = splats.opacities.clip(1e-6, 1 - 1e-6)[:, None]
    return {
        "x y z": splats.means,
        "nx ny nz": np.zeros_like(splats.means),
        "f_dc_0 f_dc_1 f_dc_2": splats.sh[:, 0],
        " ".join(f"f_rest_{index}" for index in range(rest.shape[1])): rest,
        "opacity": np.log(opacities / (1 - opacities)),
        "scale_0 scale_1 scale_2": splats.log_scales,
        "rot_0 rot_1 rot_2 rot_3": splats.quats,
    }

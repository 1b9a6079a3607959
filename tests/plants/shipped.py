"""Read exported plants back by docs/export-format.md, without the product's readers. All results have Z up."""

import io
import json
import shutil
import struct
import subprocess

import numpy as np
from PIL import Image

from tests.support import REPO, require

TO_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def rotations(quaternions):
    x, y, z, w = np.asarray(quaternions, float).T
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), -1, 0)


def upright(axes, origins):
    return np.concatenate([TO_Z_UP @ axes @ TO_Z_UP.T, (origins @ TO_Z_UP.T)[:, :, None]], axis=2)


def in_order(matrices):
    """Sort by a number that tells places apart."""
    return matrices[np.argsort(matrices[:, 0, 3] + np.pi * matrices[:, 1, 3])]


def nearest(matrices, wanted):
    """Return the one of `matrices` that stands nearest to each of `wanted`, as seen from above."""
    return np.linalg.norm(wanted[:, None, :2, 3] - matrices[None, :, :2, 3], axis=2).argmin(axis=1)


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        length = struct.unpack_from("<I", data, 12)[0]
        self.document = json.loads(data[20 : 20 + length])
        self._buffer = data[28 + length :]

    def view(self, number):
        view = self.document["bufferViews"][number]
        return self._buffer[view["byteOffset"] : view["byteOffset"] + view["byteLength"]]

    def floats(self, number):
        accessor = self.document["accessors"][number]
        return np.frombuffer(self.view(accessor["bufferView"]), "<f4").reshape(accessor["count"], -1)

    def picture(self, reference):
        image = self.document["images"][self.document["textures"][reference["index"]]["source"]]
        return np.asarray(Image.open(io.BytesIO(self.view(image["bufferView"]))).convert("RGBA"))

    def instances(self):
        """Return the matrices of each instanced node, by its name."""
        found = {}
        for node in self.document["nodes"]:
            if attributes := node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes"):
                origins, turns, sizes = (self.floats(attributes[key]) for key in ("TRANSLATION", "ROTATION", "SCALE"))
                found.setdefault(node["name"], []).append(upright(rotations(turns) * sizes[:, None], origins))
        return {name: np.concatenate(parts) for name, parts in found.items()}


def listing(folder):
    return json.loads((folder / json.loads((folder / "terrain.json").read_text())["plants"]).read_text())


def cells_of(folder, kind):
    """Return each cell's first instance, count and box (least and greatest corner, with Y up)."""
    layout = [("first", "<u4"), ("count", "<u4"), ("y", "<f4", 2)]
    table = np.frombuffer((folder / kind["file"]).read_bytes(), layout, kind["rows"] * kind["columns"])
    row, column = np.divmod(np.arange(len(table)), kind["columns"])
    x, z = (
        (at[:, None] + [0, 1]) * kind["cell_size"] for at in (column + kind["first_column"], row + kind["first_row"])
    )
    return table["first"], table["count"], np.stack([x, table["y"], z], axis=2)


def unpacked(folder, kind):
    """Return the instances' "matrices", "light", and the ground's "color" and "slope" where they have those."""
    _, counts, boxes = cells_of(folder, kind)
    data = (folder / kind["file"]).read_bytes()[16 * len(counts) :]
    assert len(data) == kind["stride"] * kind["count"] == kind["stride"] * counts.sum()
    if kind["exact"]:
        values = np.frombuffer(data, "<f4").reshape(-1, 20)
        matrices = values[:, :12].reshape(-1, 3, 4)
        found = {"light": values[:, 12:14], "color": values[:, 14:17], "slope": values[:, 17:19] * [1, -1]}
        return found | {"matrices": upright(matrices[:, :, :3], matrices[:, :, 3]), "ground": values[:, 19]}
    layout = [("origin", "<u2", 3), ("turn", "<u4"), ("size", "u1"), ("light", "u1")]
    optional = {"stretched": ("sizes", "u1", 2), "colored": ("color", "<u2"), "sloped": ("slope", "i1", 2)}
    records = np.frombuffer(data, layout + [field for key, field in optional.items() if kind[key]])
    low, high = boxes.repeat(counts, axis=0).transpose(1, 0, 2)
    others = ((records["turn"][:, None] >> np.array([0, 10, 20]) & 1023) - 511) / 511 * np.sqrt(0.5)
    is_largest = np.arange(4) == records["turn"][:, None] >> 30
    turns = np.empty((len(records), 4))
    turns[is_largest] = np.sqrt(1 - (others**2).sum(axis=1))
    turns[~is_largest] = others.ravel()
    steps = np.column_stack([records["size"], records["sizes"]]) if kind["stretched"] else records["size"][:, None]
    least, most = kind["scale_range"]
    axes = rotations(turns) * (least * (most / least) ** (steps / 255))[:, None]
    found = {"matrices": upright(axes, low + (high - low) * records["origin"] / 65535)}
    found["light"] = np.column_stack([records["light"] >> 4, records["light"] & 15]) / 15
    if kind["colored"]:
        found["color"] = (records["color"][:, None] >> np.array([11, 5, 0]) & [31, 63, 31]) / [31, 63, 31]
    if kind["sloped"]:
        found["slope"] = records["slope"] / 64 * [1, -1]
    return found


def drawn_from(folders, camera, batch=np.inf):
    """Return the triangles and the draw calls of plants all round a camera at (x, y, z), with Y up."""
    instances = {}
    for folder in folders:
        listed = listing(folder)
        for kind in (kind for kind in listed["kinds"] if not kind["prop"]):
            _, counts, boxes = cells_of(folder, kind)
            away = np.linalg.norm(np.clip(camera, boxes[:, 0], boxes[:, 1]) - camera, axis=1)
            shown = np.ceil(counts * np.clip((kind["distance"] - away) / (kind["distance"] - kind["thin_from"]), 0, 1))
            chosen = np.searchsorted([lod["distance"] for lod in kind["lods"]], away, "right") - 1
            for number, lod in enumerate(kind["lods"]):
                for chunk in lod["chunks"]:
                    key = kind["id"], chunk, listed["models"][kind["model"]]["chunks"][chunk]["triangles"]
                    instances[key] = instances.get(key, 0) + shown[chosen == number].sum()
    triangles = sum(key[2] * count for key, count in instances.items())
    return triangles, sum(max(np.ceil(count / batch), 1) for count in instances.values() if count)


def heights_on(positions, triangles, points):
    """Return the top of a mesh over each point, by trying every triangle. It is NaN where there is none."""
    first, second, third = positions[triangles.T].astype(float)
    inverse = np.linalg.pinv(np.stack([second - first, third - first], axis=2)[:, :2])
    heights = np.full(len(points), np.nan)
    for number, point in enumerate(points):
        u, v = np.einsum("nij,nj->in", inverse, point[:2] - first[:, :2])
        if (inside := (u >= -1e-6) & (v >= -1e-6) & (u + v <= 1 + 1e-6)).any():
            heights[number] = (first[:, 2] + u * (second - first)[:, 2] + v * (third - first)[:, 2])[inside].max()
    return heights


def shipped_ground(folder):
    glb = Glb(folder / "mesh.glb")
    corners = []
    for mesh in glb.document["meshes"]:
        [primitive] = mesh["primitives"]
        indices = np.frombuffer(glb.view(glb.document["accessors"][primitive["indices"]]["bufferView"]), "<u2")
        corners.append(glb.floats(primitive["attributes"]["POSITION"])[indices] @ TO_Z_UP.T)
    positions = np.concatenate(corners)
    return positions, np.arange(len(positions)).reshape(-1, 3)


def validator_errors(path):
    web = REPO / "tests/web"
    require(shutil.which("node") and (web / "node_modules").is_dir(), "node, and 'npm install' in tests/web")
    script = (
        "require('gltf-validator').validateBytes(new Uint8Array(require('fs').readFileSync(process.argv[1])))"
        ".then(({ issues }) => console.log(JSON.stringify(issues.messages.filter((each) => each.severity == 0))))"
    )
    return json.loads(subprocess.check_output(["node", "-e", script, path], cwd=web))

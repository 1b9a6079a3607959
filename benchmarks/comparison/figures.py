"""What a method costs and loses, apart from time."""

import re
import subprocess
import tempfile
from itertools import product

import numpy as np

from .methods import bilinear

SEAM = 1.5 / 255
# Instructions that only name or regroup values, which a GPU's compiler does away with.
FREE = re.compile(r"OpLabel|OpReturn|OpFunction|OpVariable|OpAccessChain|OpComposite|OpVectorShuffle|OpImage ")


def seams_and_error(method, dense):
    """In percent, as docs/solver.md defines them."""

    def difference(one, other):
        return np.abs(one - other).sum(axis=-1) / 2

    corner = {point: method.shown(*point) for point in product((0, 1), repeat=2)}
    across = np.maximum(*(difference(corner[end, 1][:, :-1], corner[end, 0][:, 1:]) for end in (0, 1)))
    down = np.maximum(*(difference(corner[1, end][:-1], corner[0, end][1:]) for end in (0, 1)))
    errors = [difference(method.shown(*at), bilinear(dense, *at)).mean() for at in product((0.25, 0.75), repeat=2)]
    return 100 * np.mean(np.append(across, down) > SEAM), 100 * np.mean(errors)


def fetches_and_instructions(shader):
    """Counted in optimised SPIR-V, where an operation on a vector is one instruction."""
    with tempfile.TemporaryDirectory() as folder:

        def run(command, source=None):
            return subprocess.run(command.split(), input=source, cwd=folder, text=True, capture_output=True, check=True)

        desktop = shader.replace("#version 300 es", "#version 450")
        run("glslangValidator --stdin -S frag -G --auto-map-locations --auto-map-bindings -o plain.spv", desktop)
        run("spirv-opt -O plain.spv -o optimised.spv")
        assembly = run("spirv-dis optimised.spv").stdout
    body = assembly[assembly.index("OpLabel") :].splitlines()
    return len(re.findall("OpImageSample|OpImageFetch", assembly)), sum(not FREE.search(line) for line in body)


def control_bytes(method, dense):
    """For each texel."""
    return sum(texture.nbytes for texture in method.textures.values()) // dense[..., 0].size

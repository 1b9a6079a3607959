import argparse
from pathlib import Path

from .valley import write_valley

parser = argparse.ArgumentParser("python -m test_scenes", description="Generate a mountain valley and its recipe.")
parser.add_argument("folder", type=Path)
parser.add_argument("--texture-size", type=int, default=512, choices=(64, 128, 256, 512, 1024, 2048))
arguments = parser.parse_args()
print(write_valley(arguments.folder, arguments.texture_size))

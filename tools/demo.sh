#!/usr/bin/env bash
# Install everything, then build a small level in Blender and export it for Android, into a Godot project.
set -euo pipefail
cd "$(dirname "$0")/.."
tools/setup.sh

# Each run has its own folder, since you may have painted on an earlier one.
mkdir -p build
demo=$PWD/$(mktemp -d build/demo-XXXX)
set -x
.venv/bin/python -m test_scenes.level "$demo"
.venv/bin/terrain-splat export "$demo/canyon.blend" --engine godot --out "$demo/godot/canyon" --jobs 2
{ set +x; } 2>/dev/null

echo
echo "Edit the level in Blender:  $demo/canyon.blend"
echo "Walk it in Godot:           $demo/godot/project.godot"
echo "See it in a browser with this command:"
printf '%q view %q\n' "$PWD/.venv/bin/terrain-splat" "$demo/godot/canyon"

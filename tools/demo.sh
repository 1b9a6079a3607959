#!/usr/bin/env bash
# Install everything, then take a generated valley into Blender, paint on it and export it for Android.
set -euo pipefail
cd "$(dirname "$0")/.."
tools/setup.sh

# Each run has its own folder, since you may have painted on an earlier one.
mkdir -p build
demo=$(mktemp -d build/demo-XXXX)
set -x
.venv/bin/python -m test_scenes "$demo/source"
.venv/bin/terrain-splat import "$demo/source/recipe.toml" --out "$demo/valley.blend"
.venv/bin/python test_scenes/paint_trail.py "$demo/valley.blend"
.venv/bin/terrain-splat export "$demo/valley.blend" --out "$demo/export"
{ set +x; } 2>/dev/null

echo
echo "Open $PWD/$demo/valley.blend in Blender, or see the export in a browser:"
echo "    $PWD/.venv/bin/terrain-splat view $PWD/$demo/export"

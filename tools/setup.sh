#!/usr/bin/env bash
# Install Terrain Splat and Blender's Python module into .venv, on Debian 12. With "test", also what the tests need.
set -euo pipefail
cd "$(dirname "$0")/.."

extras=blender
packages=(python3-venv libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libgles2 libsm6 libxfixes3 libxi6 libxkbcommon0
    libxrender1 libxxf86vm1)
if [ "${1:-}" = test ]; then
    extras=blender,farm,test,lint
    packages+=(astcenc chromium cpp git glslang-tools imagemagick libmono-system-runtime-serialization4.0-cil mono-mcs
        spirv-cross spirv-tools xauth xvfb)
    # Debian's npm conflicts with Node.js from elsewhere.
    command -v npm >/dev/null || packages+=(npm)
fi

if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>&1 | sort -u)" != installed ]; then
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$EUID" = 0 ] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi

if [ ! -x .venv/bin/uv ]; then
    /usr/bin/python3 -m venv .venv
    .venv/bin/python -m pip install --quiet uv
fi
.venv/bin/uv pip install --quiet --compile-bytecode --python .venv --editable ".[$extras]"
# Where PYTHONDONTWRITEBYTECODE is set, every job would otherwise compile the package again.
.venv/bin/python -m compileall -q terrain_splat_addon

if [ "${1:-}" = test ]; then
    for list in tests/*/package.json; do
        npm install --prefix "$(dirname "$list")" --no-package-lock --no-audit --no-fund --loglevel error
    done
fi

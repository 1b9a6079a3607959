#!/usr/bin/env bash
# Install Godot 4 for tests/native, and print the path to give as $GODOT. Needs root, and takes minutes the first time.
set -euo pipefail

# Only Debian 14 has Godot 4, so it gets a root of its own.
folder=${XDG_CACHE_HOME:-$HOME/.cache}/debian-godot
if [ ! -x "$folder/godot" ]; then
    export DEBIAN_FRONTEND=noninteractive
    mkdir -p "$folder"
    {
        if ! command -v bwrap || ! command -v debootstrap; then
            apt-get install -y -qq -o DPkg::Lock::Timeout=300 bubblewrap debootstrap
        fi
        debootstrap --variant=minbase forky "$folder/root" "" sid
        chroot "$folder/root" apt-get install -y -qq --no-install-recommends godot libgl1 libgl1-mesa-dri \
            libxcursor1 libxi6 libxinerama1 libxkbcommon0 libxrandr2 mesa-vulkan-drivers xauth xvfb
    } >&2
    cat >"$folder/godot" <<'WRAPPER'
#!/usr/bin/env bash
temporary=${TMPDIR:-/tmp}
exec bwrap --die-with-parent --bind "$(dirname "$0")/root" / --dev /dev --proc /proc --bind "$temporary" "$temporary" \
    --chdir / --setenv PATH /usr/bin:/usr/games xvfb-run --auto-servernum godot "$@"
WRAPPER
    chmod +x "$folder/godot"
fi
echo "$folder/godot"

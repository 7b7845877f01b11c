#!/bin/bash
# Installs a .deb in a clean Debian root, and runs deb.test.ts on it. docs/install.md is the manual.
set -euo pipefail

SUITE=bookworm
# Also in deb.test.ts.
USER_ID=1000

fail() {
    echo "error: $*" >&2
    exit 1
}

[[ -f ${1:-} ]] || fail "usage: $0 PACKAGE.deb [MIRROR]"
[[ $EUID == 0 ]] || fail "making a Debian root needs root; run this with sudo"
command -v debootstrap > /dev/null || fail "install debootstrap"

# Every mount and process below ends with this script.
if [[ $$ != 1 ]]; then
    exec unshare --mount --pid --fork --kill-child --mount-proc "$0" "$@"
fi

package=$(realpath "$1")
cd "$(dirname "$0")/../.."
lab=${REINS_BIN_DIR:-${CARGO_TARGET_DIR:-$PWD/target}/debug}/reins-lab
[[ -x $lab ]] || fail "$lab is missing; run: cargo build -p reins-testkit"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/reins/debian
base=$cache/$SUITE
mkdir -p "$cache"
scratch=$(mktemp -d "$cache/run.XXXXXX")
root=$scratch/root
mkdir "$root"

unmount() {
    if mountpoint -q "$root"; then umount --recursive --lazy "$root"; fi
}
trap 'unmount && rm -rf --one-file-system "$scratch"' EXIT

# Mounts the root from these read-only layers, with changes going to a new folder of this name.
mount_root() {
    mkdir "$scratch/$2" "$scratch/$2.work"
    mount -t overlay overlay -o "lowerdir=$1,upperdir=$scratch/$2,workdir=$scratch/$2.work" "$root"
    mount -t proc proc "$root/proc"
    mount -t tmpfs tmpfs "$root/dev/shm"
    cp -L /etc/resolv.conf /etc/hosts "$root/etc/"
}

inside() {
    env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive chroot "$root" "$@"
}

apt_get() {
    inside apt-get --quiet=2 --no-install-recommends -o Dpkg::Use-Pty=0 -o Dpkg::Options::=--force-unsafe-io "$@"
}

if [[ ! -d $base ]]; then
    # shellcheck disable=SC2016 # These are apt's fields.
    mirror=${2:-$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $SUITE" | sed -n 1p)}
    [[ -n $mirror ]] || fail "apt knows no mirror of Debian $SUITE here; name one after the package"
    debootstrap --variant=minbase "$SUITE" "$scratch/base" "$mirror"
    mv "$scratch/base" "$base"
fi

# What the package depends on takes minutes to install, so it is kept as a layer. The root holds nothing else.
depends=$(dpkg-deb --field "$package" Depends | sed 's/ ([^)]*)//g; s/, /\n/g' | sort -u | paste -sd,)
layer=$base-$(sha256sum <<< "$depends" | cut -c1-12)
if [[ ! -d $layer ]]; then
    mount_root "$base" depends
    apt_get update
    apt_get satisfy "$depends" > /dev/null
    apt_get clean
    unmount
    mv "$scratch/depends" "$layer"
fi

mount_root "$layer:$base" changes
cp "$package" "$root/tmp/reins.deb"
inside dpkg --install /tmp/reins.deb
inside useradd --uid "$USER_ID" --no-create-home user

# The journeys' own code runs these as it would the built programs.
mkdir "$scratch/bin"
ln -s "$lab" "$scratch/bin/"
for name in reins reins-desktop; do
    cat > "$scratch/bin/$name" << SCRIPT
#!/bin/sh
exec unshare --root="$root" --wd="\$PWD" --setuid=$USER_ID --setgid=$USER_ID /usr/bin/$name "\$@"
SCRIPT
    chmod +x "$scratch/bin/$name"
done
DEBIAN_ROOT=$root REINS_BIN_DIR=$scratch/bin npx vitest run --root tests/package --reporter verbose

inside dpkg --purge reins
left=$(cd "$root" && find usr etc -iname '*reins*')
[[ -z $left ]] || fail "removing the package left: $left"
echo "The package installs, works and is removed whole."

# shellcheck shell=bash
# What the other scripts here start with.
cd "$(dirname "$0")/.." || exit

cache=${XDG_CACHE_HOME:-$HOME/.cache}/reseat-ci
# One for each checkout: cargo would take another's newer build for its own.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/target${PWD//\//-}}
export CARGO_INCREMENTAL=0
# The same as for the tests, so that the demo needs no second build.
export CARGO_PROFILE_DEV_OPT_LEVEL=1
export PATH=$PATH:$cache/tools/bin

step() {
  printf '\n== %s (at %d:%02d)\n' "$*" $((SECONDS / 60)) $((SECONDS % 60))
  "$@"
}

apt_install() {
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

conda_install() { # FOLDER PACKAGE...
  local client
  for client in micromamba mamba conda; do
    command -v "$client" >/dev/null || continue
    "$client" create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
    return
  done
  echo "micromamba, mamba or conda must be on the PATH" >&2
  return 1
}

# Runs an audit, a move, a copy and browse with this command line, which may begin with an emulator.
check_installed() {
  PACKAGED_RESEAT=$1 cargo test --locked --test cluster standalone::packaged -- --ignored
}

install_file_system_tools() {
  local program
  for program in mkfs.ext4 mkfs.xfs mkfs.btrfs losetup mount; do
    command -v "$program" >/dev/null || { apt_install e2fsprogs xfsprogs btrfs-progs util-linux mount && return; }
  done
}

# Without root, prove.sh says what is missing.
install_container_tools() {
  if [ "$(id -u)" != 0 ] || sandbox/real-cluster/cluster.sh check 2>/dev/null; then return; fi
  local packages=(containernetworking-plugins buildah busybox-static iproute2 iptables openssl e2fsprogs xfsprogs)
  # Docker's packages bring these two, and conflict with the distribution's.
  command -v containerd >/dev/null || packages+=(containerd runc)
  apt_install "${packages[@]}"
}

# Debian and Ubuntu packages. PACKAGE:PROGRAM counts as present if PROGRAM is on the PATH.

build_packages=(
  g++:g++ cmake:cmake ninja-build:ninja ccache:ccache sqlite3:sqlite3 python3:python3
  libsqlite3-dev zlib1g-dev libfmt-dev libsimdjson-dev libcli11-dev rapidjson-dev libutfcpp-dev
  libiberty-dev libdw-dev libboost-dev
  openmpi-bin strace:strace bindfs:bindfs time
  python3-dev openjdk-17-jdk-headless:javac
  robin-map-dev libgtest-dev libgmock-dev libbenchmark-dev libjemalloc2 git:git
  qt6-base-dev qt6-qpa-plugins qt6-svg-dev libgl-dev fonts-dejavu-core xvfb:xvfb-run xauth:xauth
)
slow_test_packages=(
  bubblewrap:bwrap fish:fish git:git pkgconf:pkg-config python3-venv zsh:zsh
)

is_installed() {
  if [[ $1 == *:* ]]; then
    command -v "${1#*:}" >/dev/null
  else
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
  fi
}

require_packages() {
  local entry missing=()
  for entry; do
    is_installed "$entry" || missing+=("${entry%%:*}")
  done
  ((${#missing[@]} > 0)) || return 0

  if ! command -v apt-get >/dev/null; then
    say "no apt here; going on in the hope that you have the equivalents of: ${missing[*]}"
    return 0
  fi
  say "installing ${missing[*]}"
  apt_install "${missing[@]}" >&2 ||
    die "could not install packages. As root, run: apt-get update && apt-get install ${missing[*]}"
}

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || return 1
    apt=(sudo "${apt[@]}")
  fi
  # One broken third-party source fails the update, and need not fail the install.
  "${apt[@]}" update </dev/null || true
  "${apt[@]}" install -y --no-install-recommends "$@" </dev/null
}

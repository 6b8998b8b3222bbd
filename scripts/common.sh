# Shared by the scripts: installs what is missing, and builds.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

BUILD_PACKAGES=(
  g++ cmake ninja-build ccache pkg-config tzdata
  libcctz-dev libcli11-dev libfast-float-dev libfmt-dev libmimalloc-dev libre2-dev
  libsimdjson-dev libsqlite3-dev libssl-dev libxxhash-dev libyaml-cpp-dev libzstd-dev
  libcurl4-openssl-dev libisal-dev librdkafka-dev prometheus-cpp-dev
)
# Debian 12's default Boost is too old, and later releases have no 1.81.
if grep -qs bookworm /etc/os-release; then
  BUILD_PACKAGES+=(libboost1.81-dev)
else
  BUILD_PACKAGES+=(libboost-dev)
fi

# need_packages NAME...: Debian packages, as root or through sudo.
need_packages() {
  local missing=() package as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so install the equivalents of these yourself: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# need_python NAME REQUIREMENT...: a virtual environment in build/NAME, first on the PATH.
need_python() {
  local folder=$PWD/build/$1
  shift
  if [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]]; then
    need_packages python3 python3-venv ca-certificates
    python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
    echo "$*" >"$folder/installed"
  fi
  PATH=$folder/bin:$PATH
}

# need_jars NAME POM: what a Maven project depends on, in build/NAME.
need_jars() {
  local folder=$PWD/build/$1
  command -v java >/dev/null || need_packages default-jdk-headless
  cmp -s "$2" "$folder/installed" && return
  command -v mvn >/dev/null || need_packages maven
  rm -rf "$folder"
  mvn --quiet --batch-mode --file "$2" -DoutputDirectory="$folder" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies >&2
  cp "$2" "$folder/installed"
}

# configure NAME CMAKE_OPTION...: sets up build/NAME.
configure() {
  local name=$1
  shift
  need_packages "${BUILD_PACKAGES[@]}"
  cmake -S . -B "build/$name" -G Ninja --log-level=WARNING "$@" >&2
}

# build NAME [TARGET...]
build() {
  ninja -C "build/$1" -j "$(nproc)" "${@:2}" >&2
}

# build_release TARGET...: keeps the settings of a build/release that is there already.
build_release() {
  [[ -e build/release/build.ninja ]] || configure release -DBUILD_TESTING=OFF
  need_packages "${BUILD_PACKAGES[@]}"
  build release "$@"
}

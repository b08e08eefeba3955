# The Debian packages that this project's own programs need, for ./run and CI to source.

build_packages=(g++ cmake ninja-build git libeigen3-dev catch2 libcli11-dev nlohmann-json3-dev
  libfmt-dev libcsv-dev)
test_packages=(python3 procps gnuplot-nox)
bench_packages=(libbenchmark-dev python3-numpy python3-scipy libopenblas0-pthread)

need_packages() {
  command -v apt-get >/dev/null || return 0 # elsewhere, CMake names whatever is missing
  local missing=() package as_root=()
  for package in "$@"; do
    [[ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing missing Debian packages: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

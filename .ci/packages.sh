# shellcheck shell=bash
# Sourced by the scripts that need Debian packages.

# What it takes to build the library, to build the whole project, and to run its tests.
# shellcheck disable=SC2034 # The scripts that source this file use them.
{
    library_packages=(cmake ninja-build pkg-config gcc libc6-dev libcbor-dev liblz4-dev)
    project_packages=("${library_packages[@]}" g++ libcmocka-dev libyajl-dev liblua5.4-dev
        libpng-dev)
    test_packages=("${project_packages[@]}" python3 python3-cbor2 python3-lz4 python3-xxhash lz4
        libglm-dev graphviz jq groff-base git dpkg-dev file)
}

package_is_installed() {
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# install_packages NAME...: installs those that are missing, and says so.
install_packages() {
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get. Going on as if it had the equivalents of: $*" >&2
        return 0
    fi

    local package missing=()
    for package in "$@"; do
        package_is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Ask an administrator to run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing missing packages: ${missing[*]}" >&2
    "${apt[@]}" update >&2 || echo "The package lists could not be updated; using the old ones." >&2
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
}

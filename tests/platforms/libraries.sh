# shellcheck shell=bash
# Fetches libraries for other platforms into a folder, and leaves the system's own alone.

# unpack_debian_libraries ARCHITECTURE ROOT
#
# Installing them would upgrade the system's copies to match, so apt gets a state of its own.
unpack_debian_libraries() {
    local root=$2 state=$2.apt package link
    [[ ! -e $root/complete ]] || return 0
    echo "Unpacking Debian's libraries for $1 into $root" >&2
    mkdir -p "$root" "$state"/{lists,archives}/partial
    local apt=(apt-get -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1"
        -o "Dir::State=$state" -o Dir::State::status=/dev/null -o "Dir::Cache=$state"
        -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update || echo "Some package lists could not be fetched; going on." >&2
    "${apt[@]}" install --yes --download-only --no-install-recommends \
        lib{cbor,lz4,cmocka,yajl,lua5.4,png}-dev libc-bin # The last has the UTF-8 locale.
    for package in "$state"/archives/*.deb; do
        case ${package##*/} in
        # The cross compiler has its own C library, which lacks only the modules of iconv.
        libc6_*) dpkg-deb --fsys-tarfile "$package" | tar -x -C "$root" --wildcards '*/gconv/*' ;;
        libc6* | libgcc* | libstdc++* | linux-libc*) ;;
        lib* | zlib*) dpkg-deb --extract "$package" "$root" ;;
        esac
    done
    find "$root" -lname '/*' | while read -r link; do
        ln -sfn "$root$(readlink "$link")" "$link"
    done
    rm -r "$state"
    touch "$root/complete"
}

# unpack_debian_sources ROOT PACKAGE...: puts each one's upstream source in ROOT/PACKAGE.
unpack_debian_sources() {
    local root=$1 state=$1.apt file package
    [[ ! -e $root/complete ]] || return 0
    echo "Unpacking Debian's sources of ${*:2} into $root" >&2
    mkdir -p "$state"/{lists/partial,parts}
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
        [[ ! -f $file ]] ||
            sed -E 's/^(Types: )?deb( |$)/\1deb-src\2/' "$file" >"$state/parts/${file##*/}"
    done
    local apt=(apt-get -qq -o "Dir::State=$state" -o "Dir::Cache=$state"
        -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$state/parts"
        -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update || echo "Some package lists could not be fetched; going on." >&2
    for package in "${@:2}"; do
        (cd "$state" && "${apt[@]}" source --download-only --only-source "$package")
        mkdir -p "$root/$package"
        tar -xf "$state/$package"_*.orig.tar.?z --strip-components=1 -C "$root/$package"
    done
    rm -r "$state"
    touch "$root/complete"
}

# fetch_conda_libraries PLATFORM ROOT PACKAGE...
fetch_conda_libraries() {
    [[ ! -e $2/complete ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba, to fetch ${*:3} from conda-forge. Put it on the PATH." >&2
        return 1
    fi
    echo "Fetching ${*:3} for $1 from conda-forge into $2" >&2
    rm -rf "$2"
    micromamba create --yes --quiet --override-channels -c conda-forge --platform "$1" \
        --prefix "$2" "${@:3}"
    touch "$2/complete"
}

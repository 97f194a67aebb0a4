#!/usr/bin/env bash
# Builds the Win32 platform layer and the atomic file with MinGW, and tests them under Wine.
# It installs what is missing. Wine is large, so CI leaves this out.
set -euo pipefail
cd "$(dirname "$0")/../.."

# shellcheck source=.ci/packages.sh
source .ci/packages.sh
install_packages gcc-mingw-w64-x86-64-win32 wine wine64

scratch=$(mktemp -d)
export WINEPREFIX=$scratch/wine WINEDEBUG=-all LC_ALL=C.UTF-8
trap 'wineserver --wait; rm -rf "$scratch"' EXIT

x86_64-w64-mingw32-gcc -std=c11 -O1 -Wall -Wextra -Wpedantic -Wconversion -Werror \
    -Iinclude -Isrc -Itests -DTLI_VERSION='""' -o "$scratch/test.exe" tests/slots/windows.c \
    src/base/{error,file,file_win32,memory,platform_win32,temporary,utf8}.c src/stream/atomic.c
cd "$scratch"
wine test.exe

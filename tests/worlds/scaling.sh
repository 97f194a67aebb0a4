#!/usr/bin/env bash
# Runs the measurements of `bench/scale` at a small size. Each fails if its save or load ends wrongly.
set -euo pipefail
probe=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
file=$folder/save.tl

"$probe" save "$file" 1000 shuffled
"$probe" load "$file" 1000 1000
"$probe" verify "$file"
"$probe" stepped "$file" 10000
"$probe" cargo "$file" 1 trees-first
"$probe" pipe 10 reader
"$probe" pipe 10 loader
"$probe" tiles 1000 1

for shape in anonymous entities holds links chain staircase siblings many-needs; do
    "$probe" shape "$file" 1000 "$shape"
done

"$probe" ordeals | cut -d '"' -f 4 | while read -r ordeal; do
    echo "$ordeal"
    "$probe" ordeal "$file" 5000 "$ordeal"
    "$probe" steps "$file" 5000 "$ordeal" system
    "$probe" steps "$file" 5000 "$ordeal" engine
done

#!/usr/bin/env bash
# Compresses build/stage into build/silt-VERSION-linux-x86_64.tar.gz.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
name=$(build/stage/bin/silt version | tr ' ' -)-linux-$(uname -m)
tar -C build --create --sort=name --owner=0 --group=0 --numeric-owner \
    --transform "s,^stage,$name," stage | gzip --no-name >"build/$name.part"
mv "build/$name.part" "build/$name.tar.gz"
echo "Wrote build/$name.tar.gz"

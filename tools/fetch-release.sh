#!/bin/sh
# Puts the released program for this checkout into build/, verified by checksum. Exits with 3 if there is none.
set -eu
cd "$(dirname "$0")/.."

# Windows has a python3 that only opens its store.
for python in python3 python; do
  if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 9))' 2>/dev/null; then
    exec "$python" -B -m tools.release.prebuilt build
  fi
done
echo "pipelint: no built release is used, since fetching one needs Python 3.9" >&2
exit 3

#!/bin/sh
# check.sh WHEEL [PYTEST ARGUMENTS...]: runs each example project as a new user would, in a clean environment outside
# the checkout, on each back end in $BACKENDS.
set -eu
examples=$(cd "$(dirname "$0")" && pwd)
wheel=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"${PYTHON:-python3}" -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --disable-pip-version-check -c "$examples/../constraints.txt" "$wheel" kopf
for project in official-client kopf-operator kopf-race kubectl-script; do
    cp -R "$examples/$project" "$scratch"
    for backend in ${BACKENDS:-fake apiserver}; do
        echo "== $project on $backend"
        (cd "$scratch/$project" && "$scratch/venv/bin/pytest" -q -W error --kvtest-backend="$backend" "$@")
    done
done
cp -R "$examples/existing-suite" "$scratch"
for backend in ${BACKENDS:-fake apiserver}; do
    echo "== a replacement for kind, and KopfRunner, on $backend"
    (cd "$scratch/existing-suite" && "$scratch/venv/bin/pytest" -q -W error --kvtest-backend="$backend" "$@")
done
echo "== a suite under kvtest serve"
(cd "$scratch/existing-suite" && "$scratch/venv/bin/kvtest" serve --complete --setup served/cluster_setup.py -- \
    "$scratch/venv/bin/pytest" -q -p no:kvtest served)
echo "== the explorer finds the race in kopf-race"
(cd "$scratch/kopf-race" && "$scratch/venv/bin/pytest" -q -W error --kvtest-explore=200 "$@" || true) | grep '^Replay: '

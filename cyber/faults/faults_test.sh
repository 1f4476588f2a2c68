#!/usr/bin/env bash
# Runs short versions of the trials. The soak is left out, because whether it
# drops events depends on the machine's load.
set -euo pipefail
faults=$1

"$faults" --only=kills --kills=40
"$faults" --only=disk --fills=10
"$faults" --only=container
"$faults" --only=forks --forks=20

# Sourced with a benchmark's arguments, of which the first is the build folder. Puts that build's
# programs on the path, and moves to an empty folder that lasts as long as the script.
# shellcheck disable=SC2034 # the benchmarks use these variables
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
build=$(realpath "${1:-build}")
PATH=$build/bin:$build/tests/programs:$build/tests/tools:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

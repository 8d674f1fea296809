# Shared by the scripts here, whose one argument is the spinney program. They work on a copy of the
# stored inputs, so that no command can change those.

stored=$(cd "$(dirname "${BASH_SOURCE[0]}")/behaviour_1_0" && pwd)
program=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp --no-preserve=mode "$stored"/inputs/* "$scratch"
cd "$scratch"

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

# runs ARGUMENT...: leaves the program's standard output in the file stdout.
runs() { "$program" "$@" </dev/null >stdout || fail "spinney $*"; }

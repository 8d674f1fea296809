# Shared by the scripts here, whose one argument is the spinney program. They work on a copy of
# inputs/, so that no command can change a frozen file. Standard error is shown but never compared.

frozen=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
program=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$frozen"/inputs/* "$scratch"
cd "$scratch"
chmod u+w ./*

fail() {
  echo "spinney $last_arguments" >&2
  cat stderr >&2
  echo "FAILED: $1" >&2
  exit 1
}

# exits STATUS ARGUMENT...: leaves the program's standard output in the file stdout.
exits() {
  local wanted=$1 status=0
  shift
  last_arguments=$*
  "$program" "$@" </dev/null >stdout 2>stderr || status=$?
  ((status == wanted)) || fail "the exit status is $status, not $wanted"
}

# prints RECORD ARGUMENT...: the output is outputs/RECORD, to the byte.
prints() {
  exits 0 "${@:2}"
  diff "$frozen/outputs/$1" stdout >&2 || fail "the output is not outputs/$1"
}

# summarises RECORD ARGUMENT...: the output has the lines of outputs/RECORD in order, and may have
# others among them.
summarises() {
  exits 0 "${@:2}"
  local wanted line
  while IFS= read -r wanted <&3; do
    while IFS= read -r line; do
      [[ $line != "$wanted" ]] || continue 2
    done
    cat stdout >&2
    fail "this line of outputs/$1 is missing or out of order: $wanted"
  done 3<"$frozen/outputs/$1" <stdout
}

# refuses ARGUMENT...
refuses() {
  exits 1 "$@"
  [[ ! -s stdout ]] || fail "a refusal wrote to standard output"
}

# Messages of ./dev. They go to stderr, so that stdout belongs to the command that it runs.

say() {
  printf 'dev: %s\n' "$*" >&2
}

die() {
  say "$*"
  exit 1
}

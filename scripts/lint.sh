# Formatting and static checks. Versions are pinned, since each release judges a little differently.

python_linters=(ruff==0.14.4 mypy==1.18.2)

# Prints the project's files that match the given find(1) tests, each ended by a NUL.
sources() {
  find . \( -path ./build -o -path './build-*' -o -path './.*' ! -path ./.ci \) -prune -o \
    -type f \( "$@" \) -print0 | sort -z
}

# Runs a command on the NUL-separated files of stdin, if there are any.
on_files() {
  xargs -0 --no-run-if-empty "$@"
}

python_tool() {
  "$venv_dir/bin/python" -m "$@"
}

clang_format() {
  require_packages clang-format-14:clang-format-14
  sources -name '*.[ch]pp' -o -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' |
    on_files clang-format-14 "$@"
}

lint_format() {
  clang_format --dry-run --Werror
}

# clang 14 cannot parse CUDA 13's headers, so .cu files are left to nvcc's warnings.
lint_tidy() {
  require_packages clang-tidy-14:clang-tidy-14
  build || return # Some sources include generated files.
  sources -name '*.cpp' | on_files -n 1 -P "$(nproc)" clang-tidy-14 -p "$build_dir" --quiet 2>&1 |
    sed -u -E '/^[0-9]+ warnings? generated\.$/d'
}

# A script that is only sourced has no #! line, and is checked as a part of the one that sources it.
lint_shell() {
  require_packages shellcheck:shellcheck
  sources -perm -u+x | on_files grep -lZE '^#!.*\b(ba)?sh$' |
    on_files shellcheck --external-sources --check-sourced --source-path=SCRIPTDIR
}

lint_python() {
  require_python_tools "${python_linters[@]}"
  python_tool ruff check --quiet . && python_tool ruff format --quiet --diff . &&
    sources -name '*.py' ! -path './tests/*' |
    on_files "$venv_dir/bin/python" -m mypy --strict --cache-dir .cache/mypy
}

lint() {
  local check failed=()
  cd "$root"
  (($# > 0)) || set -- format shell python tidy
  for check; do
    declare -F "lint_$check" >/dev/null || die "no check is called '$check'; see './dev help'"
  done
  for check; do
    say "checking: $check"
    "lint_$check" || failed+=("$check")
  done
  ((${#failed[@]} == 0)) || die "failed checks: ${failed[*]}"
}

format_sources() {
  cd "$root"
  clang_format -i
  require_python_tools "${python_linters[@]}"
  python_tool ruff format --quiet .
}

# Builds and tests under sanitizers, each in a folder of its own.

# A pattern of tests, and why they cannot run under a sanitizer.
unsanitizable_tests=(
  GpuKit "its bundle carries no sanitizer's runtime"
  Privacy.Network "the leak checker cannot work under strace"
  Ranks.Many "a sanitizer's own memory exceeds its bound"
  RealCupti "it loads NVIDIA's library with RTLD_DEEPBIND"
)

# [address|thread] [CTEST OPTIONS]
run_sanitized() {
  local kind kinds=(address thread) status=0
  if [[ ${1:-} == address || ${1:-} == thread ]]; then
    kinds=("$1")
    shift
  fi
  for kind in "${kinds[@]}"; do
    (test_under_sanitizer "$kind" "$@") || status=1
  done
  return "$status"
}

test_under_sanitizer() {
  local sanitizers=$1 index skipped='' status=0
  local build_dir=$root/build-$1
  local reports=$build_dir/reports
  shift
  [[ $sanitizers == thread ]] || sanitizers+=,undefined
  local configure_options=("-DKERNSCOPE_SANITIZE=$sanitizers")
  build || return

  say "skipped: the tests labelled slow"
  for ((index = 0; index < ${#unsanitizable_tests[@]}; index += 2)); do
    say "skipped: ${unsanitizable_tests[index]}, as ${unsanitizable_tests[index + 1]}"
    skipped+=${skipped:+|}${unsanitizable_tests[index]}
  done
  # Reports go to files, since a test may expect a command to fail, or never see it end.
  rm -rf "$reports"
  mkdir "$reports"
  # The simulated driver, like the real one, keeps a module that a program never unloads.
  echo 'leak:kernscope::sim::*load_module' >"$build_dir/expected-leaks"
  LSAN_OPTIONS="suppressions='$build_dir/expected-leaks':print_suppressions=0" \
    ASAN_OPTIONS="log_path='$reports/address':verify_asan_link_order=0" \
    UBSAN_OPTIONS="log_path='$reports/undefined':print_stacktrace=1" \
    TSAN_OPTIONS="log_path='$reports/thread'" \
    ctest --test-dir "$build_dir" --parallel "$(nproc)" --output-on-failure --no-tests=error \
    --label-exclude slow --exclude-regex "$skipped" "$@" || status=1
  if [[ -n $(ls "$reports") ]]; then
    head -n 40 "$reports"/* >&2
    die "the sanitizers have left reports in $reports"
  fi
  return "$status"
}

# Builds and tests under sanitizers, each in a folder of its own.

# A sanitizer or `both`, a pattern of tests, and why they cannot run under it.
unsanitizable_tests=(
  both GpuKit "instrumented programs exceed the bundle's size limit"
  both Ranks.Many "a sanitizer's own memory exceeds its bound"
  both RealCupti "it loads NVIDIA's library with RTLD_DEEPBIND"
  address Privacy.Network "the leak checker cannot work under strace"
  thread Viewer "Qt is not instrumented, so each job that it hands to a thread looks like a race"
  thread AProcessThatHasYetToJoinIn "it counts samples, and a slowed sampler takes fewer"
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

# KIND: says what is skipped, and prints a pattern for it.
skipped_tests() {
  local index pattern=''
  say "skipped: the tests labelled slow"
  for ((index = 0; index < ${#unsanitizable_tests[@]}; index += 3)); do
    [[ ${unsanitizable_tests[index]} =~ ^(both|$1)$ ]] || continue
    say "skipped: ${unsanitizable_tests[index + 1]}, as ${unsanitizable_tests[index + 2]}"
    pattern+=${pattern:+|}${unsanitizable_tests[index + 1]}
  done
  echo "$pattern"
}

test_under_sanitizer() {
  local kind=$1 skipped status=0
  local build_dir=$root/build-$1
  local reports=$build_dir/reports expected=$root/scripts/sanitizers
  shift
  local configure_options=("-DKERNSCOPE_SANITIZE=address,undefined")
  [[ $kind == address ]] || configure_options=(-DKERNSCOPE_SANITIZE=thread -DKERNSCOPE_VIEWER=OFF)
  build || return

  skipped=$(skipped_tests "$kind")
  # Reports go to files, since a test may expect a command to fail, or never see it end.
  rm -rf "$reports"
  mkdir "$reports"
  LSAN_OPTIONS="suppressions='$expected/leaks':print_suppressions=0" \
    ASAN_OPTIONS="log_path='$reports/address':verify_asan_link_order=0" \
    UBSAN_OPTIONS="log_path='$reports/undefined':print_stacktrace=1" \
    TSAN_OPTIONS="log_path='$reports/thread':suppressions='$expected/races'" \
    ctest --test-dir "$build_dir" --parallel "$(nproc)" --output-on-failure --no-tests=error \
    --label-exclude slow --exclude-regex "$skipped" "$@" || status=1
  if [[ -n $(ls "$reports") ]]; then
    head -n 40 "$reports"/* >&2
    die "the sanitizers have left reports in $reports"
  fi
  return "$status"
}

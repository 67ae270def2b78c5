# Builds the readers with libFuzzer and the sanitizers into build-fuzz/, and runs them.

fuzz_dir=$root/build-fuzz

build_fuzzer() {
  require_packages "${build_packages[@]}" clang-14:clang++-14 libclang-rt-14-dev \
    llvm-14:llvm-symbolizer-14
  require_cuda
  [[ -f $fuzz_dir/build.ninja ]] ||
    cmake -S "$root" --preset fuzz --log-level WARNING "-DCUDAToolkit_ROOT:PATH=$cuda_root"
  ninja -C "$fuzz_dir" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" fuzzer
}

# Takes a target and its seconds. The inputs that reach new code are kept for the next time.
fuzz_target() {
  local corpus=$fuzz_dir/corpus/$1
  mkdir -p "$corpus"
  say "fuzzing $1 for $2 s"
  # With so much code behind each reader, the entropic schedule would take most of the time. So
  # would deep stacks for each allocation, which a rerun of the input gives.
  KERNSCOPE_FUZZ=$1 KERNSCOPE_CORPUS=$corpus UBSAN_OPTIONS=print_stacktrace=1 \
    ASAN_OPTIONS=malloc_context_size=2:quarantine_size_mb=32 \
    "$fuzz_dir/bin/fuzzer" -max_total_time="$2" -timeout=20 -max_len=4096 -verbosity=0 \
    -entropic=0 -len_control=0 -print_final_stats=1 \
    -artifact_prefix="$fuzz_dir/$1-" "$corpus" ||
    die "to see that again: KERNSCOPE_FUZZ=$1 $fuzz_dir/bin/fuzzer FILE"
}

run_fuzzer() {
  local wanted=${1:-all} seconds=${2:-60} targets target
  [[ $seconds =~ ^[1-9][0-9]*$ ]] || die "'$seconds' is not a number of seconds"
  build_fuzzer >&2 </dev/null
  # With no target, it lists them.
  mapfile -t targets < <(KERNSCOPE_FUZZ='' "$fuzz_dir/bin/fuzzer")
  [[ " all ${targets[*]} " == *" $wanted "* ]] || die "the targets are: all ${targets[*]}"
  for target in "${targets[@]}"; do
    if [[ $wanted == all || $wanted == "$target" ]]; then fuzz_target "$target" "$seconds"; fi
  done
}

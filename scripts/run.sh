# The commands of ./dev that run what was built.

# [--all] [--slow-host] [CTEST OPTIONS]
run_tests() {
  local word all='' runner=() options=(--parallel "$(nproc)" --output-on-failure --no-tests=error)
  for word; do
    case $word in
      --all) all=yes ;;
      --slow-host) runner=("$build_dir/tests/slow_host" 2) ;;
      *) options+=("$word") ;;
    esac
  done
  require_packages patchelf:patchelf # One test makes a bundle.
  if [[ -n $all ]]; then
    require_conda_tool
    require_packages "${slow_test_packages[@]}"
    require_test_environments
  else
    options+=(--label-exclude slow)
  fi
  build
  "${runner[@]}" ctest --test-dir "$build_dir" "${options[@]}"
}

# [--peers] [GOOGLE BENCHMARK'S OPTIONS]
run_benchmarks() {
  local word options=()
  for word; do
    if [[ $word == --peers ]]; then use_peers; else options+=("$word"); fi
  done
  build
  export PATH=$PATH:$deps_dir/envs/julia/bin # If the slow tests have installed it.
  exec "$build_dir/tests/benchmarks" "${options[@]}"
}

use_simulated_gpu() {
  export LD_LIBRARY_PATH=$build_dir/sim${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

run_simulated() {
  (($# > 0)) || die "usage: ./dev sim COMMAND..."
  build_runnables
  use_simulated_gpu
  PATH=$build_dir/bin:$PATH exec -- "$@"
}

# choose_gpu ACTIVITY: says which GPU that will be on. Fails if it has had to take the simulated one.
choose_gpu() {
  local obstacle
  if obstacle=$("$build_dir/samples/bfs" --scale 1 2>&1 >/dev/null); then
    say "$1 on this machine's GPU"
    return
  fi
  say "no GPU to use (${obstacle#bfs: })"
  say "$1 on the simulated GPU, whose times are not those of a real one"
  use_simulated_gpu
  return 1
}

run_demo() {
  build_runnables viewer/all
  local bfs=$build_dir/samples/bfs recording=$build_dir/demo.kscope
  choose_gpu "profiling samples/bfs" || true
  "$build_dir/bin/kernscope" record --force -o "${recording//%/%%}" -- "$bfs" "$@"
  say "to see more: $(printf '%q view %q' "$build_dir/bin/kernscope" "$recording")"
}

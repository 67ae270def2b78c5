# The steps that check kernscope itself.

step_doctor() {
  if ! attempt doctor "$kernscope" doctor && [[ -n $KIT_CUPTI ]]; then
    # If all that it lacks is the way to CUPTI, the other steps need not fail with this one.
    export CUDA_HOME=${KIT_CUPTI%/*/*}
    attempt told-where-cupti-is "$kernscope" doctor && echo "$CUDA_HOME" >"$KIT_SCRATCH/cuda-home"
  fi
  observe bfs "$kernscope" record -o bfs.kscope -- "$bundle/samples/bfs" --scale 10
  echo "expect 63 Expand" >"$step_dir/levels.out" # Across a lattice of 32 by 32.
  check_recording bfs levels
  keep_recording bfs
}

# A sample fails unless its answer is that of a serial reference. Only a GPU can test its races.
step_samples() {
  local name form graph
  for name in cc gc mis mst scc; do
    for graph in grid rmat; do
      attempt "$name-$graph" "$bundle/samples/$name" --graph "$graph" --scale 14
      attempt "$name-$graph-racy" "$bundle/samples/$name" --graph "$graph" --scale 14 --racy
    done
  done
  for form in bfs:{per-level,batched} message_passing:{bucketed,fused} crowd:{shared,streams} \
    sampling:{csr,compressed,sharded,balanced} stencil:{launches,fused,graph,mistimed,sizes}; do
    name=${form/:/-}
    attempt "$name" "$kernscope" record -o "$name.kscope" -- \
      "$bundle/samples/${form%:*}" --form "${form#*:}"
  done
}

# Each test has a process to itself, so that a crash or a hang costs only that one.
each_test_of() {
  local tests=$bundle/tests/$1 name passed=0 skipped=0
  if [[ -n $KIT_SIMULATED ]]; then unset LD_LIBRARY_PATH; else export KERNSCOPE_TEST_GPU=real; fi
  case_seconds=25
  attempt list "$tests" --gtest_list_tests || return
  while read -r name; do
    observe "${name//\//-}" "$tests" "--gtest_filter=$name" </dev/null
    if ((status != 0)); then
      fault "$name: exit status $status"
    elif grep -aqF '[  SKIPPED ]' "$step_dir/${name//\//-}.out"; then
      ((++skipped))
    else
      ((++passed))
    fi
  done < <(awk '/^[^ ]+\.( |$)/ { suite = $1 } /^  / { print suite $1 }' "$step_dir/list.out")
  note "$passed tests passed and $skipped were skipped"
  ((passed > 0)) || fault "no test passed"
}

step_e2e() {
  each_test_of e2e_test
}

step_scenarios() {
  each_test_of scenarios_test
}

# framework PROGRAM MODULE...
framework() {
  needs_real_gpu
  has_python_modules "${@:2}" || skip "not installed"
  recorded "$1" -- "$python" "$kit/frameworks/$1_program.py"
  note "$(head -n 1 "$step_dir/$1.out")"
}

# PROGRAM, which has been recorded. Counts must be equal, and the comparison's log has the times.
hold_against_torch_profiler() {
  attempt torch-profiler "$python" "$kit/frameworks/$1_program.py" trace.json || return
  gzip -c trace.json >"$step_dir/torch-profiler.json.gz"
  observe compared "$kernscope" compare trace.json "$1.kscope"
  check_recording "$1" torch-profiler
}

step_pytorch() {
  framework torch torch
  recorded expandable -- env PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True \
    "$python" "$kit/frameworks/torch_program.py"
  hold_against_torch_profiler torch
}

step_pyg() {
  case_seconds=100 # torch.compile takes most of that.
  framework pyg torch_geometric torch
  hold_against_torch_profiler pyg
}

step_numba() {
  framework numba numba
}

step_cupy() {
  framework cupy cupy
}

step_jax() {
  framework jax jax
}

step_triton() {
  framework triton triton torch
}

step_static() {
  needs_real_gpu # NVIDIA's own cudart does not run on the simulated driver.
  recorded wrapped -- "$kit/smoke_static"
  attempt preloaded env KERNSCOPE_OUTPUT=preloaded.kscope \
    "LD_PRELOAD=$bundle/lib/libkernscope_trace.so" "$kit/smoke_static" &&
    check_recording preloaded
  keep_recording preloaded
}

# The steps that ask what only a real GPU can answer. What CUPTI or CUDA turns out to do is a note;
# a fault is an experiment that could not run, or a recording of kernscope's that is wrong.

api_modes=(lean driver records full)
gpu_work=kernels,copies,context
all_loads=(empty 5us 50us empty-8-threads 5us-8-threads 50us-8-threads million-blocks)

# Return codes, the injecting thread's stack and raw records.
step_smoke() {
  local program=$kit/smoke_static
  [[ -z $KIT_SIMULATED ]] || program=$kit/smoke
  probed raw "$gpu_work,waits,all-records,verbose" "$program"
  expect_totals raw kernels=1 copies=1 memsets=1 untimed=0 unpaired=0
  note "$(sed -n 's/^probe cupti/CUPTI/p' "$step_dir/raw.err")"
}

# Which records and callbacks, with which ids, does each way of launching give?
step_nesting() {
  probed records "$gpu_work,waits,all-records,verbose" "$kit/launch_paths"
  probed callbacks "$gpu_work,all-callbacks,verbose" "$kit/launch_paths"
  probed both "$gpu_work,all-records,all-callbacks,verbose" "$kit/launch_paths"
  note "the first launch is recorded as: $(awk '
    $2 == "kernel" && /by_chevrons/ { id = $3 }
    $2 == "call" { calls[$3] = calls[$3] " " $NF }
    END { print calls[id] }' "$step_dir/records.err" | xargs)"
}

# Does every kernel find its launch when only some calls are traced?
step_lean() {
  local mode tracing remark="kernels without a launch:" torch=()
  for mode in "${api_modes[@]}"; do recorded "$mode" --api-mode "$mode" -- "$kit/launch_paths"; done
  if [[ -z $KIT_SIMULATED ]] && has_python_modules torch; then
    torch=("$python" "$kit/frameworks/torch_program.py")
  fi
  for tracing in driver-callbacks selected-records; do
    probed "$tracing" "$gpu_work,$tracing" "$kit/launch_paths"
    remark+=" $tracing $(probe_total "$tracing" unpaired)"
    ((${#torch[@]} > 0)) || continue
    probed "torch-$tracing" "$gpu_work,$tracing" "${torch[@]}"
    remark+=" (PyTorch $(probe_total "torch-$tracing" unpaired))"
  done
  note "$remark"
}

# kernscope beside no tool, the floor and Nsight Systems. The second bare run shows the drift.
step_cost() {
  local mode nsys load=("$kit/cost" "${all_loads[@]}")
  attempt bare "${load[@]}"
  probed floor kernels,per-thread=1,zeroed "${load[@]}"
  for mode in "${api_modes[@]}"; do recorded "kernscope-$mode" --api-mode "$mode" -- "${load[@]}"; done
  attempt bare-again "${load[@]}"
  if [[ -z $KIT_SIMULATED ]] && nsys=$(find_nsys); then
    case_seconds=20 observe nsys "$nsys" profile --trace cuda,nvtx --sample none --cpuctxsw none \
      --output nsys "${load[@]}"
  fi
}

# The same for loops in PyTorch, beside its own profiler too.
step_torch_cost() {
  local nsys load=("$python" "$kit/frameworks/torch_cost.py")
  needs_real_gpu
  has_python_modules torch || skip "not installed"
  attempt bare "${load[@]}"
  probed floor kernels,per-thread=1,zeroed "${load[@]}"
  recorded kernscope -- "${load[@]}"
  attempt torch-profiler "${load[@]}" profiled
  attempt bare-again "${load[@]}"
  if nsys=$(find_nsys); then
    observe nsys "$nsys" profile --trace cuda,nvtx --sample none --cpuctxsw none --output nsys "${load[@]}"
  fi
}

# What each thing that a client may ask of CUPTI costs.
step_levers() {
  local load=("$kit/cost" empty empty-8-threads 5us)
  export KERNSCOPE_KIT_DIVISOR=${KERNSCOPE_KIT_DIVISOR:-2}
  probed subscribed "" "${load[@]}"
  probed kernels kernels "${load[@]}"
  probed driver-callbacks "$gpu_work,driver-callbacks" "${load[@]}"
  probed both-callbacks "$gpu_work,driver-callbacks,runtime-callbacks" "${load[@]}"
  probed selected-records "$gpu_work,selected-records" "${load[@]}"
  probed all-records "$gpu_work,all-records" "${load[@]}"
  probed shared-buffers kernels,per-thread=0 "${load[@]}"
  probed zeroed-buffers kernels,zeroed "${load[@]}"
  probed small-buffers kernels,buffer-kb=128 "${load[@]}"
  probed large-buffers kernels,buffer-kb=8192 "${load[@]}"
}

# A CUDA 13 program under each libcupti on the machine.
step_versions() {
  local cupti number=0
  while IFS= read -r cupti; do
    note "copy $((++number)) is $cupti"
    recorded "copy-$number" --cupti "$cupti" -- "$kit/launch_paths" </dev/null
  done <"$KIT_SCRATCH/cupti-copies"
  ((number > 0)) || skip "found no libcupti"
  note "copies of CUPTI tried: $number"
}

# Two clients of CUPTI in one process. Either may lose its data, but the program must survive.
step_rivals() {
  local nsys
  needs_real_gpu
  if has_python_modules torch; then
    attempt torch-profiler "$kernscope" record -o torch-profiler.kscope -- \
      "$python" "$kit/frameworks/torch_program.py" trace.json
    keep_recording torch-profiler
    note "torch.profiler under kernscope saw $(awk '$1 == "expect" { print $2; exit }' \
      "$step_dir/torch-profiler.out") kernels"
  fi
  if nsys=$(find_nsys); then
    observe nsys "$kernscope" record -o nsys.kscope -- "$nsys" profile --output nsys "$kit/smoke"
    keep_recording nsys
    grep -aq '^expect' "$step_dir/nsys.out" || fault "nsys: the program did not finish"
  fi
  compgen -G "$step_dir/*.out" >/dev/null || skip "neither PyTorch nor nsys is installed"
}

# How far can GPU times stray from the calls round them, and what is the GPU clock's tick?
step_clocks() {
  probed rounds kernels,runtime-callbacks,verbose "$kit/clocks" "${1:-5}" || return
  note "$(awk '
    function gcd(a, b) { return b == 0 ? a : gcd(b, a % b) }
    $2 == "enter" && /Launch/ { launch = $3; launched[launch] = $4 }
    $2 == "leave" && /Synchronize/ { waited[launch] = $4 }
    $2 == "kernel" { start[$3] = $4; end[$3] = $5 }
    END {
      for (id in start) {
        before = start[id] - launched[id]; after = waited[id] - end[id]
        if (n++ == 0) { least_before = before; least_after = after }
        if (before < least_before) least_before = before
        if (after < least_after) least_after = after
        tick = gcd(end[id] - start[id], tick + 0)
      }
      printf "at least %d ns from launch to start, and %d from end to return; tick %d ns",
        least_before, least_after, tick
    }' "$step_dir/rounds.err")"
}

step_clocks_long() {
  case_seconds=315 step_clocks 300
}

step_blocking() {
  attempt calls "$kit/blocking" || return
  note "a launch blocks after $(awk -F '\t' '$2 == "queue default" { print $4 }' "$step_dir/calls.out")"
}

# How many timed kernels outlive each ending? kernscope must keep the ten that had finished.
step_endings() {
  local ending remark="timed kernels under the probe:" hung=()
  case_seconds=8
  for ending in running reset fault fork sigterm; do
    observe "$ending" "$kernscope" record -o "$ending.kscope" -- "$kit/endings" "$ending"
    ((status != 124 && status != 137)) || hung+=("$ending")
    # A process that a signal kills takes CUPTI's undelivered records with it.
    [[ $ending == sigterm ]] || check_recording "$ending"
    keep_recording "$ending"
  done
  ((${#hung[@]} == 0)) || fault "hung under kernscope: ${hung[*]}"
  for ending in running running,wait-at-exit reset fault fork; do
    set_probe "$gpu_work,verbose${ending#"${ending%,*}"}"
    observe "probe-${ending/,/-}" "${probe[@]}" "$kit/endings" "${ending%,*}"
    remark+=" $ending $(awk '$2 == "kernel" && $4 > 0 && $5 >= $4 { n++ } END { print n + 0 }' \
      "$step_dir/probe-${ending/,/-}.err")"
  done
  note "$remark"
}

# Do flushes stall launches or starve, and does a record that was forced out come again?
step_flushing() {
  probed never "$gpu_work" "$kit/cost" steady
  probed unforced "$gpu_work,flush-ms=100" "$kit/cost" steady
  probed forced "$gpu_work,flush-ms=100,forced" "$kit/cost" steady
  note "forced flushes: $(probe_total forced untimed) untimed, $(probe_total forced repeated) repeated"
}

# Does a long graph run exhaust CUPTI's device buffers, and what does tracing its nodes cost?
step_graphs() {
  attempt bare "$kit/graphs" 400000
  recorded kernscope -- "$kit/graphs" 400000
  # The simulated CUPTI has no record for a whole graph.
  [[ -n $KIT_SIMULATED ]] || probed whole-graphs "$gpu_work,whole-graphs" "$kit/graphs" 400000
  probed with-copies kernels,copies,pool-limit=8 "$kit/graphs" 2000000
  probed kernels-only kernels,pool-limit=8 "$kit/graphs" 2000000
  note "untimed: $(probe_total with-copies untimed) with copies traced," \
    "$(probe_total kernels-only untimed) without"
}

# Do kernel names outlive their modules?
step_names() {
  recorded kernscope -- "$kit/names"
  probed late kernels,verbose "$kit/names" || return
  note "$(awk '$2 == "kernel" { n++; stale += $NF != "module_" $(NF - 1) "_kernel" }
    END { printf "%d of %d names were stale when read at exit", stale, n }' "$step_dir/late.err")"
}

# Who reads clocks in programs that hold no wrong timer?
step_timers() {
  local counted=(env "LD_PRELOAD=$kit/libclock_counter.so")
  attempt cuda "${counted[@]}" "$kit/launch_paths"
  if [[ -z $KIT_SIMULATED ]] && has_python_modules torch; then
    attempt torch "${counted[@]}" "$python" "$kit/frameworks/torch_program.py"
  fi
  note "$(awk '/^clock reads/ { n += $3 } END { print n + 0 }' "$step_dir/cuda.err") clock reads" \
    "in a CUDA program that makes none"
}

# Events as timers, and managed memory.
step_events() {
  attempt pairs "$kit/events"
  recorded managed --managed-memory -- "$kit/managed"
  set_probe "$gpu_work,managed,verbose"
  observe probe-managed "${probe[@]}" "$kit/managed"
  note "migration records: $(probe_total probe-managed migrations)"
}

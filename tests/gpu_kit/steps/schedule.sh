# Runs the steps, each within its own time limit and all within the budget.

# STEP:SECONDS, most important first. The steps of one line time nothing, and run side by side.
default_plan=(
  "doctor:30"
  "e2e:120"
  "pytorch:90 cupy:60 jax:60 triton:75 numba:60 static:30 smoke:30 nesting:30 lean:90"
  "scenarios:150"
  "samples:60"
  "cost:70"
  "torch-cost:90"
  "pyg:200"
  "levers:50"
  "versions:40 rivals:50"
  "clocks:15"
  "blocking:20"
  "endings:40"
  "flushing:20"
  "graphs:50"
  "names:20 timers:40"
  "events:20"
)
optional_plan=("clocks-long:320")

running=() # The step of each session id.
unrun=()

names_in() {
  printf '%s\n' "$@" | tr ' ' '\n' | cut -d: -f1
}

is_step() {
  [[ $'\n'$(names_in "${default_plan[@]}" "${optional_plan[@]}")$'\n' == *$'\n'"$1"$'\n'* ]]
}

# In a session of its own, so that all it starts can be found and ended.
start_step() {
  local name=$1 limit=$2 left=$((budget - SECONDS))
  if ((left < 1)); then
    unrun+=("$name")
    return
  fi
  mkdir "$KIT_RESULTS/$name"
  (
    trap - INT QUIT # A background job would otherwise pass them on ignored.
    exec setsid timeout --kill-after 2 $((limit < left ? limit : left)) \
      "$BASH" "$bundle/run" --step "$name" >"$KIT_RESULTS/$name/step.log" 2>&1 </dev/null
  ) &
  running[$!]=$name
}

end_session() {
  local file stat fields
  for file in /proc/[0-9]*/stat; do
    { read -r stat <"$file"; } 2>/dev/null || continue
    read -ra fields <<<"${stat##*) }" # State, parent, group, session.
    [[ ${fields[3]:-} != "$1" ]] || kill -KILL "${stat%% *}" 2>/dev/null
  done
}

await_steps() {
  local session status
  for session in "${!running[@]}"; do
    wait "$session" 2>/dev/null
    status=$?
    end_session "$session"
    [[ -v running[$session] ]] || continue
    record_result "${running[$session]}" "$status"
    unset "running[$session]"
  done
}

# What has been seen so far still goes into the archive.
stop_early() {
  local session
  trap '' INT TERM HUP
  budget=0
  for session in "${!running[@]}"; do
    end_session "$session"
    wait "$session" 2>/dev/null
    record_result "${running[$session]}" interrupted
    unset "running[$session]"
  done
}

run_plan() {
  local line entry
  ((${#chosen[@]} > 0)) || mapfile -t chosen < <(names_in "${default_plan[@]}")
  for line in "${default_plan[@]}" "${optional_plan[@]}"; do
    for entry in $line; do
      [[ " ${chosen[*]} " == *" ${entry%:*} "* ]] || continue
      start_step "${entry%:*}" "${entry#*:}"
      [[ -z $serial ]] || await_steps
    done
    await_steps
  done
}

# What steps are written with. A case is one run of one program, whose output is kept as CASE.out
# and CASE.err. A fault fails the step, which goes on all the same.

skip_status=77
case_seconds=60
max_recording_bytes=2000000

run_step() {
  step_dir=$KIT_RESULTS/$1
  work_dir=$KIT_SCRATCH/work/$1
  mkdir -p "$work_dir" && cd "$work_dir" || return
  trap 'echo $SECONDS >"$step_dir/seconds"' EXIT
  enter_machine
  "step_${1//-/_}"
  [[ ! -e $step_dir/faults ]]
}

# The last note is the step's remark in the table.
note() {
  echo "$*" | tee -a "$step_dir/notes"
}

fault() {
  echo "$*" | tee -a "$step_dir/faults"
  return 1
}

skip() {
  note "$*"
  exit $skip_status
}

needs_real_gpu() {
  [[ -z $KIT_SIMULATED ]] || skip "needs a real GPU"
}

has_python_modules() {
  local finder='import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))'
  "$python" -c "$finder" "$@" 2>/dev/null
}

# observe CASE COMMAND...: any outcome is a result, which is left in `status`.
observe() {
  local name=$1
  shift
  echo "== $name"
  timeout --kill-after 2 "$case_seconds" "$@" >"$step_dir/$name.out" 2>"$step_dir/$name.err"
  status=$?
  echo "exit status $status, $SECONDS s into the step"
}

# attempt CASE COMMAND...: it must succeed.
attempt() {
  observe "$@"
  ((status == 0)) || fault "$1: exit status $status: $(last_words "$1")"
}

last_words() {
  local lines
  lines=$(cat "$step_dir/$1.out" "$step_dir/$1.err")
  grep -aim 1 'error' <<<"$lines" || tail -n 1 <<<"$lines"
}

# Sets `probe` to the words that run a command under the CUPTI probe with these settings.
set_probe() {
  probe=(env "CUDA_INJECTION64_PATH=$kit/libprobe.so" "KERNSCOPE_PROBE=$1"
    "KERNSCOPE_PROBE_CUPTI=$KIT_CUPTI")
}

# probed CASE SETTINGS COMMAND...
probed() {
  set_probe "$2"
  attempt "$1" "${probe[@]}" "${@:3}" || return
  if grep -aq '^probe error' "$step_dir/$1.err"; then
    fault "$1: $(last_words "$1")"
  else
    grep -a '^probe totals' "$step_dir/$1.err" || fault "$1: the probe did not run to the end"
  fi
}

# probe_total CASE COUNTER
probe_total() {
  sed -nE "/^probe totals/{s/.* $2=([0-9]+).*/\1/p;q}" "$step_dir/$1.err" | grep . || echo none
}

# expect_totals CASE COUNTER=VALUE...
expect_totals() {
  local pair found
  for pair in "${@:2}"; do
    found=$(probe_total "$1" "${pair%=*}")
    [[ $found == "${pair#*=}" ]] || fault "$1: ${pair%=*}: found $found, expected ${pair#*=}"
  done
}

# recorded CASE [KERNSCOPE OPTIONS] -- COMMAND...: the recording must hold what the program expects.
recorded() {
  attempt "$1" "$kernscope" record -o "$1.kscope" "${@:2}" && check_recording "$1"
  local result=$?
  keep_recording "$1"
  return $result
}

# check_recording CASE [CASE WHOSE OUTPUT HOLDS THE EXPECTATIONS]
check_recording() {
  local report=$step_dir/$1.json verdict
  verdict=$("$kernscope" report --format json "$1.kscope" 2>&1 >"$report" &&
    "$kit/check_recording" "$1.kscope" "$report" "$step_dir/${2:-$1}.out" 2>&1) ||
    fault "$1${2:+ against $2}: $verdict"
}

keep_recording() {
  [[ -f $1.kscope ]] || return 0
  (($(stat -c %s "$1.kscope") > max_recording_bytes)) || cp "$1.kscope" "$step_dir"
}

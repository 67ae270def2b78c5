# Finds what the kit needs on this machine, and describes it.

python=${KERNSCOPE_KIT_PYTHON:-python3}

describe_gpus() {
  timeout 20 nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null |
    sort -u | paste -sd ';' | grep . || echo "a machine where nvidia-smi lists no GPU"
}

# Each libcupti of a toolkit, the loader or Python's packages, once.
cupti_copies() {
  local nvcc folder folders=()
  nvcc=$(readlink -f "$(command -v nvcc)")
  for folder in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${nvcc%/bin/nvcc}" /usr/local/cuda*; do
    [[ -z $folder ]] || folders+=("$folder"/{lib64,lib,extras/CUPTI/lib64})
  done
  while IFS= read -r folder; do
    folders+=("$folder"/nvidia/{cu13,cuda_cupti}/lib)
  done < <(timeout 20 "$python" -c 'import sys; print(*sys.path, sep="\n")' 2>/dev/null)
  {
    for folder in "${folders[@]}"; do printf '%s\n' "$folder"/libcupti.so.1[23]; done
    PATH=$PATH:/sbin ldconfig -p 2>/dev/null | sed -n 's/^.libcupti\.so\.1[23] .* => //p'
  } | xargs -d '\n' readlink -e | awk '!seen[$0]++'
}

# Nsight Compute carries a copy that records, though it cannot write a report.
find_nsys() {
  command -v nsys || compgen -G '/opt/nvidia/nsight-*/*/host/target-linux-*/nsys' | tail -n 1 | grep .
}

# Named facts only: the environment may hold secrets.
describe_machine() {
  uname -srm
  grep -s '^PRETTY_NAME' /etc/os-release
  getconf GNU_LIBC_VERSION
  echo "$(nproc) cores:$(grep -m 1 '^model name' /proc/cpuinfo | cut -d: -f2)"
  echo "clock source: $(cat /sys/devices/system/clocksource/clocksource0/current_clocksource)"
  timeout 20 nvidia-smi --format=csv \
    --query-gpu=name,driver_version,compute_cap,memory.total,persistence_mode,compute_mode
  echo "built from $(<"$bundle/version")"
  cat "$KIT_SCRATCH/cupti-copies"
}

use_copy_of_bundle() {
  cp -r "$bundle" "$KIT_SCRATCH/bundle" || die "could not copy the bundle to $KIT_SCRATCH"
  bundle=$KIT_SCRATCH/bundle
}

# Patches the programs to use the glibc that the bundle carries. No variable is set, so other
# programs are untouched.
adopt_own_glibc() {
  local glibc=$bundle/runtime/glibc program library loader needs=()
  loader=$(basename "$glibc"/ld-linux*)
  cp "$glibc"/*.so.* "$bundle/runtime" || return
  # The driver needs these, and would otherwise be given the machine's old ones.
  for library in "$glibc"/lib*.so.*; do needs+=(--add-needed "${library##*/}"); done
  local patchelf=("$glibc/$loader" --library-path "$glibc:$bundle/runtime" "$glibc/patchelf")
  while IFS= read -r program; do
    "${patchelf[@]}" --set-interpreter "$bundle/runtime/$loader" "$bundle/$program" &&
      "${patchelf[@]}" "${needs[@]}" "$bundle/$program" || return
  done <"$bundle/runtime/programs"
}

prepare_machine() {
  if [[ $("$bundle/bin/kernscope" --version 2>&1) == *GLIBC_* ]]; then
    use_copy_of_bundle
    adopt_own_glibc || die "this machine's glibc is too old, and the bundle's would not run"
  elif [[ $bundle == *[\ :=]* ]]; then
    use_copy_of_bundle # LD_PRELOAD and env(1) would take the path apart.
  fi
  if [[ -n $KIT_SIMULATED ]]; then echo "$bundle/sim/libcupti.so.13"; else cupti_copies; fi \
    >"$KIT_SCRATCH/cupti-copies"
  KIT_CUPTI=$(grep -m 1 -v 'libcupti\.so\.\(12\|202[2-4]\)' "$KIT_SCRATCH/cupti-copies")
  export KIT_CUPTI
  describe_machine >"$KIT_RESULTS/machine.txt" 2>&1
  print_heading
}

# Sets up the process of one step.
enter_machine() {
  kernscope=$bundle/bin/kernscope
  export TRITON_CACHE_DIR=$work_dir/triton CUPY_CACHE_DIR=$work_dir/cupy PYTHONUNBUFFERED=1
  ulimit -c 0
  if [[ -n $KIT_SIMULATED ]]; then
    export LD_LIBRARY_PATH=$bundle/sim KERNSCOPE_KIT_DIVISOR=100
  elif [[ -e $KIT_SCRATCH/cuda-home ]]; then
    CUDA_HOME=$(<"$KIT_SCRATCH/cuda-home")
    export CUDA_HOME
  fi
}

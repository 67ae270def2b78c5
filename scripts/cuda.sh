# Finds a CUDA 13 toolkit with everything that the build needs, or makes one from NVIDIA's wheels.

cuda_wheels=(
  nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-nvvm==13.0.88
  nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85 nvidia-cuda-cupti==13.0.85
  nvidia-cuda-profiler-api==13.0.85 nvidia-nvtx==13.0.85
)
own_toolkit=$deps_dir/cuda

is_complete_toolkit() {
  local header
  [[ -x $1/bin/nvcc && -e $1/lib64/libcudart.so && -e $1/lib64/libcudart_static.a ]] || return 1
  grep -qsE 'define CUDA_VERSION 13[0-9]{3}' "$1/include/cuda.h" || return 1
  for header in cuda_runtime.h cuda_profiler_api.h cccl/cuda/atomic nvtx3/nvToolsExt.h; do
    [[ -e $1/include/$header ]] || return 1
  done
  [[ -e $1/include/cupti_activity.h || -e $1/extras/CUPTI/include/cupti_activity.h ]]
}

# Sets cuda_root.
require_cuda() {
  local nvcc
  nvcc=$(readlink -f "$(command -v nvcc)") || true
  for cuda_root in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${nvcc%/bin/nvcc}" /usr/local/cuda{,-13*}; do
    [[ -n $cuda_root ]] && is_complete_toolkit "$cuda_root" && return
  done
  cuda_root=$own_toolkit
  [[ -f $own_toolkit/wheels && $(<"$own_toolkit/wheels") == "${cuda_wheels[*]}" ]] ||
    install_cuda_wheels
}

install_cuda_wheels() {
  local staging=$deps_dir/cuda-download
  say "found no complete CUDA 13 toolkit; installing NVIDIA's compiler and headers into $own_toolkit"
  rm -rf "$staging" "$own_toolkit"
  pip_install --no-deps --only-binary :all: --target "$staging" "${cuda_wheels[@]}" ||
    die "pip could not install ${cuda_wheels[*]}; or set CUDA_HOME to a CUDA 13 toolkit"
  mv "$staging/nvidia/cu13" "$own_toolkit"
  rm -rf "$staging"
  # Wheels hold no symbolic links, and nvcc and CMake look for these two.
  ln -s lib "$own_toolkit/lib64"
  ln -s libcudart.so.13 "$own_toolkit/lib/libcudart.so"
  echo "${cuda_wheels[*]}" >"$own_toolkit/wheels"
}

# Configures and builds build/.

configure_options=()

configure() {
  require_packages "${build_packages[@]}"
  require_cuda
  local cache=$build_dir/CMakeCache.txt
  local options=("-DCUDAToolkit_ROOT:PATH=$cuda_root" "${configure_options[@]}")
  # CMake cannot follow a checkout that has moved, nor a change of CUDA compiler.
  if ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$cache" ||
    ! grep -qsxF "CUDAToolkit_NVCC_EXECUTABLE:FILEPATH=$cuda_root/bin/nvcc" "$cache"; then
    rm -rf "$cache" "$build_dir/CMakeFiles" "$build_dir/build.ninja"
  fi
  if [[ -n ${KERNSCOPE_WERROR:-} ]] &&
    ! grep -qsxF "KERNSCOPE_WERROR:BOOL=$KERNSCOPE_WERROR" "$cache"; then
    options+=("-DKERNSCOPE_WERROR=$KERNSCOPE_WERROR")
  elif [[ -f $build_dir/build.ninja ]]; then
    return
  fi
  cmake -S "$root" -B "$build_dir" --preset default --log-level WARNING "${options[@]}" \
    >&2 </dev/null
}

# Takes Ninja targets. Several ./dev may start at once, as in a pipeline, and must take turns.
configure_and_compile() (
  mkdir -p "$build_dir"
  exec 9>"$build_dir/.lock"
  flock 9
  configure 9>&-
  ninja -C "$build_dir" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" </dev/null 9>&-
)

# Takes Ninja targets; with none, it builds everything.
build() {
  configure_and_compile "$@" >&2
}

# What it takes to profile a sample on the simulated GPU, and any further Ninja targets.
# Silent if that is up to date.
build_runnables() {
  configure_and_compile libtrace/all collector/all integrations/all samples/all sim "$@" |
    sed -u -E '/^ninja: (Entering|no work)|Re-checking globbed/d' >&2
}

make_bundle() {
  require_packages patchelf:patchelf
  build
  "$root/scripts/make-bundle" "$build_dir" "$build_dir/bundle"
}

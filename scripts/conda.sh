# The conda-forge environment of environment.yml, in which the packages are built.

conda_dir=$deps_dir/conda

# Sets conda_tool.
require_conda_tool() {
  for conda_tool in "${MAMBA_EXE:-}" micromamba mamba conda; do
    command -v "$conda_tool" >/dev/null && return
  done
  die "this needs micromamba, mamba or conda on the PATH; docs/install.md says how to get one"
}

require_conda_environment() {
  local stamp=$conda_dir/made-from wanted
  require_conda_tool
  wanted=$(echo "$conda_dir" && cat "$root/environment.yml") # An environment cannot be moved.
  [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
  say "installing the compiler and libraries of environment.yml into $conda_dir"
  rm -rf "$conda_dir" "$build_dir/package"
  # The libraries that the packages carry must suit the oldest glibc, and not this machine's.
  CONDA_OVERRIDE_GLIBC=2.28 PIP_QUIET=1 "$conda_tool" env create --quiet --yes \
    --prefix "$conda_dir" --file "$root/environment.yml" >&2 </dev/null ||
    die "$conda_tool could not create $conda_dir"
  echo "$wanted" >"$stamp"
}

# Runs a command there. conda's hardening flags would make the code slower than ./dev build's.
# With relative paths, builds in folders of one depth share their objects through ccache.
in_conda_environment() {
  require_conda_environment
  env -u LD_LIBRARY_PATH -u PYTHONPATH -u VIRTUAL_ENV "$conda_tool" run --prefix "$conda_dir" \
    env CFLAGS= CXXFLAGS= LDFLAGS=-Wl,-O1,--as-needed CCACHE_BASEDIR="$root" PYTHONNOUSERSITE=1 "$@"
}

make_packages() {
  in_conda_environment python "$root/scripts/portable/make_packages.py" "$build_dir" "$@"
}

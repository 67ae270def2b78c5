# The Python environment under .deps, which fetches NVIDIA's wheels and holds the Python linters.

venv_dir=$deps_dir/venv

require_venv() {
  "$venv_dir/bin/python" -c 'import pip' 2>/dev/null && return
  require_packages python3:python3
  python3 -c 'import ensurepip' 2>/dev/null || require_packages python3-venv
  python3 -m venv --clear "$venv_dir" >&2 || die "could not create $venv_dir"
}

pip_install() {
  require_venv
  "$venv_dir/bin/python" -m pip install --quiet --disable-pip-version-check "$@" >&2 </dev/null
}

# Takes NAME==VERSION pins.
require_python_tools() {
  local stamp=$venv_dir/tools
  [[ -x $venv_dir/bin/python && -f $stamp && $(<"$stamp") == "$*" ]] && return
  say "installing $* into $venv_dir"
  pip_install "$@" || die "pip could not install $*"
  echo "$*" >"$stamp"
}

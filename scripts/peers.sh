# The profilers that the benchmarks run beside kernscope.

peers_dir=$deps_dir/peers

# Nsight Compute's package holds nsys.
peer_conda_packages=(nsight-compute=2025.3.1.4 python=3.11 pip nvtx=0.2.15)
# With what it imports, but not the JupyterLab that it also asks for.
peer_python_packages=(
  HolisticTraceAnalysis==0.5.0 narwhals==2.31.0 networkx==3.6.1 numpy==2.4.6 packaging==26.4
  pandas==2.3.3 plotly==7.3.0 psutil==7.2.2 pydot==4.0.1 pyparsing==3.3.4 python-dateutil==4.0.0
  pytz==2026.6 PyYAML==6.0.5 tzdata==2026.6
)

# Puts `nsys` and `peer-python`, which has HolisticTraceAnalysis and NVIDIA's nvtx, on the PATH.
use_peers() {
  # An environment cannot be moved, so its stamp holds its place too.
  local stamp=$peers_dir/made-from
  local wanted="$peers_dir ${peer_conda_packages[*]} ${peer_python_packages[*]}"
  if [[ ! -f $stamp || $(<"$stamp") != "$wanted" ]]; then
    install_peers
    echo "$wanted" >"$stamp"
  fi
  export PATH=$peers_dir/commands:$PATH
}

install_peers() {
  require_conda_tool
  say "installing Nsight Systems and HolisticTraceAnalysis into $peers_dir"
  rm -rf "$peers_dir"
  "$conda_tool" create --quiet --yes --prefix "$peers_dir" --override-channels \
    --channel conda-forge "${peer_conda_packages[@]}" >&2 </dev/null ||
    die "$conda_tool could not create $peers_dir"
  "$peers_dir/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps \
    --root-user-action ignore "${peer_python_packages[@]}" >&2 </dev/null ||
    die "pip could not install HolisticTraceAnalysis"
  mkdir "$peers_dir/commands"
  ln -s "$peers_dir"/nsight-compute-*/host/target-linux-x64/nsys "$peers_dir/commands/nsys"
  ln -s "$peers_dir/bin/python" "$peers_dir/commands/peer-python"
}

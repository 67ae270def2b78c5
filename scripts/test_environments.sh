# The conda-forge environments of the slow tests in tests/integrations, which skip without them.

# DGL has no build for a later PyTorch, and so also stands for the oldest that --annotate supports.
test_environments=(
  "torch python=3.14 pytorch-cpu=2.10.0 pytorch_geometric=2.7.0 pandas=3.0.6 ipykernel=7.4.0"
  "dgl python=3.11 pytorch-cpu=2.3.0 dgl=2.0.0 nvtx=0.2.15"
  "julia julia=1.12.5"
)

require_test_environments() {
  local tool=${MAMBA_EXE:-micromamba} entry words folder
  if ! command -v "$tool" >/dev/null; then
    say "no micromamba here, so the tests with PyTorch, DGL, Jupyter and Julia will be skipped"
    return 0
  fi
  for entry in "${test_environments[@]}"; do
    read -ra words <<<"$entry"
    folder=$deps_dir/envs/${words[0]}
    # An environment cannot be moved, so its stamp holds its place too.
    [[ -f $folder/made-from && $(<"$folder/made-from") == "$folder $entry" ]] && continue
    say "installing ${words[*]:1} into $folder"
    rm -rf "$folder"
    "$tool" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
      "${words[@]:1}" >&2 </dev/null || die "$tool could not create $folder"
    echo "$folder $entry" >"$folder/made-from"
  done
  export PATH=$PATH:$deps_dir/envs/julia/bin # The recorder's own tests with Julia look there.
}

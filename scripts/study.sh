# ./dev study: what freedom from races costs each of five graph algorithms.

study_algorithms=(cc gc mis mst scc)

# Fills `inputs` with generated graphs of two kinds and three sizes.
generate_study_graphs() {
  local kind scale file
  mkdir -p "$build_dir/graphs"
  for kind in grid rmat; do
    for scale in "$@"; do
      file=$build_dir/graphs/$kind-$scale.mtx
      if [[ ! -e $file ]]; then
        rm -f "$file.part"
        "$build_dir/samples/graph" --graph $kind --scale "$scale" --save "$file.part" >/dev/null
        mv "$file.part" "$file"
      fi
      inputs+=("$file")
    done
  done
}

# [-o FOLDER] [FILES] [SWEEP OPTIONS]
run_study() {
  local folder='' inputs=() scales=(14 16 18) name status=0
  if [[ ${1:-} == -o ]]; then
    (($# > 1)) || die "usage: ./dev study [-o FOLDER] [FILES] [SWEEP OPTIONS]"
    folder=$2
    shift 2
  fi
  while (($# > 0)) && [[ $1 != -* ]]; do
    inputs+=("$1")
    shift
  done
  build_runnables
  choose_gpu "running the study" || scales=(8 10 12)
  ((${#inputs[@]} > 0)) || generate_study_graphs "${scales[@]}"
  [[ -n $folder ]] || folder=$(mktemp -d "$build_dir/study-XXXX")
  mkdir -p -- "$folder"
  say "results go to $folder; 'study -o' with that folder resumes"
  for name in "${study_algorithms[@]}"; do
    printf '\n' >&2
    PATH=$build_dir/samples:$PATH "$build_dir/bin/kernscope" sweep -o "$folder/$name" \
      --phase solve --check-output "$@" --variant "$name-racy=$name --racy {input}" \
      --variant "$name-race-free=$name {input}" --inputs "${inputs[@]}" || status=$?
    ((status < 2)) || break # A bad option or an interruption holds for the others too.
  done
  return "$status"
}

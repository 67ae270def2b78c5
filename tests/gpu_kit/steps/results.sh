# The table of results, and the archive.

max_archive_bytes=15000000
max_log_bytes=400000
failed_steps=0

print_row() {
  printf '%-12s %-5s %7s  %.200s\n' "$@" | tee -a "$KIT_RESULTS/summary.txt"
}

print_heading() {
  if [[ -n $KIT_SIMULATED ]]; then
    echo "kernscope GPU kit on the simulated GPU: no figure below is that of a real one"
  else
    echo "kernscope GPU kit on $(describe_gpus)"
  fi | tee "$KIT_RESULTS/summary.txt"
  print_row step "" seconds remark
}

# Takes the step and its exit status.
record_result() {
  local folder=$KIT_RESULTS/$1 verdict=FAIL remark seconds
  seconds=$(cat "$folder/seconds" 2>/dev/null) || seconds=-
  case $2 in
    0) verdict=pass remark=$(tail -n 1 "$folder/notes" 2>/dev/null) ;;
    "$skip_status") verdict=skip remark=$(tail -n 1 "$folder/notes") ;;
    124 | 137) remark="out of time in $(sed -n 's/^== //p' "$folder/step.log" | tail -n 1)" ;;
    interrupted) remark=interrupted ;;
    *) remark=$(head -n 1 "$folder/faults" 2>/dev/null || tail -n 1 "$folder/step.log") ;;
  esac
  [[ $verdict != FAIL ]] || ((++failed_steps))
  print_row "$1" "$verdict" "$seconds" "${remark//"$bundle/"/}"
}

collect_timings() {
  local gpu=${KIT_SIMULATED:+simulated}
  printf 'gpu\tstep\tcase\tsubject\tmetric\tvalue\n'
  (cd "$KIT_RESULTS" && grep -asH '^measured' -- */*.out) |
    sed -E "s|^([^/]*)/(.*)\.out:measured|${gpu:-real}\t\1\t\2|"
}

print_launch_costs() {
  awk -F '\t' '
    $2 != "cost" && $2 != "levers" { next }
    $4 == "empty" && $5 == "median_ns" { order[++rows] = $2 "/" $3; median[$2 "/" $3] = $6 }
    $5 == "wall_ns_per_launch" { wall[$2 "/" $3, $4] = $6 }
    END {
      if (rows == 0) exit
      format = "%-28s %11s %11s %11s %11s\n"
      printf "\n" format, "", "median call", "wall time", "wall time", "wall time"
      printf format, "ns a launch (" $1 " GPU)", "empty", "empty", "8 threads", "5 us kernel"
      for (i = 1; i <= rows; i++) {
        row = order[i]
        printf format, row, median[row], wall[row, "empty"], wall[row, "empty-8-threads"], wall[row, "5us"]
      }
    }' "$KIT_RESULTS/timings.tsv"
}

shorten_logs() {
  local log half=$((max_log_bytes / 2))
  while IFS= read -rd '' log; do
    { head -c $half "$log" && printf '\n[cut]\n' && tail -c $half "$log"; } >"$KIT_SCRATCH/short"
    mv "$KIT_SCRATCH/short" "$log"
  done < <(find "$KIT_RESULTS" -type f ! -name '*.kscope' ! -name '*.gz' -size +${max_log_bytes}c -print0)
}

# If the archive is too large, the largest files give way.
write_archive() {
  local largest
  while tar -C "$KIT_SCRATCH" -cz "${KIT_RESULTS##*/}" >"$1" || return; do
    (($(stat -c %s "$1") > max_archive_bytes)) || return 0
    largest=$(find "$KIT_RESULTS" -type f -printf '%s %p\n' | sort -n | tail -n 1)
    rm "${largest#* }"
  done
}

finish() {
  local name archive
  archive=$output/${KIT_RESULTS##*/}-$(date -u +%Y%m%dT%H%M%SZ)-$$.tar.gz
  for name in "${unrun[@]}"; do print_row "$name" skip - "no time left"; done
  collect_timings >"$KIT_RESULTS/timings.tsv"
  print_launch_costs | tee -a "$KIT_RESULTS/summary.txt"
  shorten_logs
  if ! write_archive "$archive"; then
    trap - EXIT
    die "could not write $archive; the results are in $KIT_RESULTS"
  fi
  echo
  ((${#unrun[@]} == 0)) || echo "for the rest: run ${KIT_SIMULATED:+--simulated }${unrun[*]}"
  echo "$failed_steps failed in $SECONDS s; logs, timings and recordings: $archive"
  ((failed_steps == 0))
}

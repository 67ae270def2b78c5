// The parts of --help that the options do not write themselves.
#pragma once

namespace kernscope::cli::help {

inline constexpr auto record =
    R"(Runs a CUDA program unchanged, records it, and reports where the time went.

Usage:
  kernscope [record] [OPTIONS] [--] PROGRAM [ARGS...]
  kernscope report FILE...          report on recordings, ours or other tools'
  kernscope view FILE...            see them on a timeline, with the findings
  kernscope import FILE... -o OUT   turn them into one .kscope file
  kernscope export FILE -o OUT      write a trace that Perfetto opens
  kernscope compare BEFORE AFTER    what changed, and whether that is noise
  kernscope sweep ...               time variants of a program on many inputs
  kernscope doctor                  check that this machine can record

Everything from PROGRAM on is the program's. The report goes to standard error,
and kernscope ends as the program did. Each command has its own --help.)";

inline constexpr auto record_examples = R"(Examples:
  kernscope ./app input.txt
  kernscope --delay 30 --duration 5 -o train.kscope python train.py
  mpirun -n 4 kernscope -q -o rank%q{OMPI_COMM_WORLD_RANK}.kscope ./app
  kernscope report --print-summary app.kscope)";

inline constexpr auto report =
    R"(Reports on a .kscope file, a PyTorch trace, an Nsight Systems file or an nvprof
file, gzipped or not. Several files are merged into one report.

Usage: kernscope report [OPTIONS] FILE...)";

inline constexpr auto report_examples = R"(Examples:
  kernscope report app.kscope
  kernscope report --format json rank0.json.gz rank1.json.gz
  kernscope report --print-gpu-trace --csv --log-file gpu.csv app.sqlite)";

inline constexpr auto view =
    R"(Opens a window on any files that `report` reads. Two are compared side by side,
unless they hold different ranks; more are merged. The folder of a sweep opens
as its speed-ups.

Usage: kernscope view [OPTIONS] [FILE...])";

inline constexpr auto view_examples = R"(Examples:
  kernscope view app.kscope
  kernscope view before.kscope after.kscope
  kernscope view --screenshot app.png --finding 1 app.kscope)";

inline constexpr auto import_files = R"(Turns any files that `report` reads into one .kscope file.

Usage: kernscope import [OPTIONS] FILE... -o OUT)";

inline constexpr auto import_examples = R"(Example:
  kernscope import rank*.json.gz -o job.kscope)";

inline constexpr auto export_file =
    R"(Writes any file that `report` reads as Chrome trace JSON, which Perfetto opens.

Usage: kernscope export [OPTIONS] FILE -o OUT)";

inline constexpr auto export_examples = R"(Example:
  kernscope export app.kscope -o app.json.gz)";

inline constexpr auto compare =
    R"(Says what changed between runs, and whether noise explains it. It takes any
files that `report` reads. The verdict is faster, slower, same or unclear.

Usage:
  kernscope compare [OPTIONS] BEFORE AFTER
  kernscope compare [OPTIONS] --before FILE... --after FILE...)";

inline constexpr auto compare_examples = R"(Examples:
  kernscope compare app.kscope app-2.kscope
  kernscope compare --fail-if-slower --before old/*.kscope --after new/*.kscope)";

inline constexpr auto sweep =
    R"(Times variants of a program on many inputs, and prints their speed-ups. Given
only the folders of studies, it prints them as one table, and runs nothing.

Usage:
  kernscope sweep [OPTIONS] -o FOLDER --variant NAME=COMMAND --inputs INPUT...
  kernscope sweep [OPTIONS] STUDY...)";

inline constexpr auto sweep_examples = R"(Examples:
  kernscope sweep -o study --phase solve --check-lines components: \
      --variant racy='./cc --racy {input}' --variant safe='./cc {input}' \
      --inputs graphs/*.mtx
  kernscope sweep --format markdown study-a100 study-h100)";

inline constexpr auto doctor =
    R"(Checks that this machine can record, and names the cure for what is missing.

Usage: kernscope doctor [OPTIONS])";

}  // namespace kernscope::cli::help

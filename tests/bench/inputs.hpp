// Inputs for the benchmarks of reading. Each is made once, in the scripts' folder, and each
// function gives the file's name. Where making it fails, so does the script that reads it.
#pragma once

#include <string>

namespace kernscope::testing {

/// Of a generated run. Launches take turns among its threads, streams and names.
struct Shape {
  std::string name;
  long threads = 1, streams = 1, kernel_names = 1;
  long depth = 0, range_names = 1;  // With a depth, a range begins at each launch.
  bool overlaps = false;  // Ranges end in the order in which they began, and threads wait at once.
};

/// As Nsight Systems would export it.
std::string database_of(const Shape& shape, long launches);

/// That database, imported.
std::string import_of(const Shape& shape, long launches);

/// Recorded on the simulated GPU.
std::string recording_of_launches(long launches);

/// The real trace of a BFS on a road network, so many times end to end.
std::string road_bfs(int times);

/// A real Kineto trace, unpacked.
std::string kineto_trace(const std::string& name);

/// Steps with ranges, stopwatches and waits, of this many events; and the export of that.
std::string generated_recording(long events);
std::string generated_trace(long events);

/// The recordings of a job, one for each rank, as a pattern for the shell.
std::string job_of(int ranks, long steps);

/// The file, which the script makes if it is not there yet.
std::string made_by(const std::string& file, const std::string& script);

}  // namespace kernscope::testing

// What the probe asks of CUPTI: the words of $KERNSCOPE_PROBE, which docs/gpu-kit.md lists.
#pragma once

namespace probe {

/// A switch is 1 if named. An attribute of -1 keeps CUPTI's default.
struct Settings {
  int kernels = 0, copies = 0, context = 0, waits = 0, whole_graphs = 0, managed = 0;
  int driver_callbacks = 0, runtime_callbacks = 0, all_callbacks = 0;
  int selected_records = 0, all_records = 0;
  int per_thread = -1, zeroed = -1, pool_limit = -1, buffer_kb = 1024;
  int flush_ms = 0, forced = 0, wait_at_exit = 0, verbose = 0;
};

extern Settings settings;

/// Reads `WORD[=NUMBER],...` into `settings`. False, with a message, at an unknown word.
bool read_settings(const char* text);

}  // namespace probe

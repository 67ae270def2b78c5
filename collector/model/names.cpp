#include "model/names.hpp"

#include <fmt/core.h>

namespace kernscope::model {

std::string_view name_of(Direction direction) {
  switch (direction) {
    case Direction::host_to_device: return "HtoD";
    case Direction::device_to_host: return "DtoH";
    case Direction::device_to_device: return "DtoD";
    case Direction::host_to_host: return "HtoH";
    case Direction::peer_to_peer: return "PtoP";
    case Direction::migration_to_device: return "migration HtoD";
    case Direction::migration_to_host: return "migration DtoH";
    case Direction::migration_between_devices: return "migration DtoD";
    default: return "";
  }
}

std::string_view name_of(Memory memory) {
  switch (memory) {
    case Memory::pageable: return "pageable";
    case Memory::pinned: return "pinned";
    case Memory::device: return "device";
    case Memory::array: return "array";
    case Memory::managed: return "managed";
    default: return "";
  }
}

Direction direction_from_cupti(std::int64_t copy_kind) {
  // Kinds 3 to 7 have a CUDA array at one end, which is device memory.
  switch (copy_kind) {
    case 1:
    case 3: return Direction::host_to_device;
    case 2:
    case 4: return Direction::device_to_host;
    case 5:
    case 6:
    case 7:
    case 8: return Direction::device_to_device;
    case 9: return Direction::host_to_host;
    case 10: return Direction::peer_to_peer;
    case 11: return Direction::migration_to_device;
    case 12: return Direction::migration_to_host;
    case 13: return Direction::migration_between_devices;
    default: return Direction::unspecified;
  }
}

Memory memory_from_cupti(std::int64_t memory_kind) {
  // Kinds 6 and 7 are __device__ and __managed__ variables.
  switch (memory_kind) {
    case 1: return Memory::pageable;
    case 2: return Memory::pinned;
    case 3:
    case 6: return Memory::device;
    case 4: return Memory::array;
    case 5:
    case 7: return Memory::managed;
    default: return Memory::unspecified;
  }
}

std::string_view overhead_name_from_cupti(std::int64_t overhead_kind) {
  switch (overhead_kind) {
    case 1: return "JIT compilation";
    case 1 << 16: return "profiler buffer flush";
    case 2 << 16: return "profiler instrumentation";
    case 3 << 16: return "profiler resources";
    case 4 << 16: return "module loading";
    case 5 << 16: return "lazy function loading";
    case 6 << 16: return "launch queue full";
    case 7 << 16: return "profiler buffer request";
    case 8 << 16: return "profiler managed-memory set-up";
    default: return "other overhead";
  }
}

std::string uuid_text(std::string_view bytes) {
  std::string text;
  if (bytes.size() != 16 || bytes.find_first_not_of('\0') == std::string_view::npos) return text;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (index == 4 || index == 6 || index == 8 || index == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(bytes[index]));
  }
  return text;
}

}  // namespace kernscope::model

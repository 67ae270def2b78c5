#include "trace/java_caller.hpp"

#include <dlfcn.h>

#include "spool/site_text.hpp"
#include "trace/guest.hpp"
#include "trace/raw_field.hpp"

namespace kernscope::trace {
namespace {

// Words from the frame pointer of an interpreted method, on x86-64.
constexpr int method_slot = -3, bytecode_slot = -8;

// The compiled wrapper of a native method has a frame pointer this close to its stack pointer. In
// other compiled code that register holds anything, or an interpreted caller's, which is further.
constexpr std::uintptr_t max_wrapper_words = 11;

constexpr std::string_view library_packages[] = {
    "java/", "javax/", "jdk/", "sun/", "com/sun/", "org/apache/log", "org/slf4j/", "ch/qos/"};

// HotSpot lists the layout of its structs for debuggers.
class StructTable {
 public:
  explicit StructTable(void* library) : library_(library) {}

  bool is_complete() const { return is_complete_; }

  /// The offset of a member, or the address of a static one.
  std::ptrdiff_t find(std::string_view type, std::string_view field, bool is_static = false) {
    const auto* entry = reinterpret_cast<const char*>(value_of("gHotSpotVMStructs"));
    const auto stride = value_of("gHotSpotVMStructEntryArrayStride"),
               type_at = value_of("gHotSpotVMStructEntryTypeNameOffset"),
               field_name_at = value_of("gHotSpotVMStructEntryFieldNameOffset"),
               result_at = value_of(is_static ? "gHotSpotVMStructEntryAddressOffset"
                                              : "gHotSpotVMStructEntryOffsetOffset");
    for (; is_complete_ && field_at<const char*>(entry, type_at) != nullptr; entry += stride) {
      if (field_at<const char*>(entry, type_at) == type &&
          field_at<const char*>(entry, field_name_at) == field) {
        return field_at<std::ptrdiff_t>(entry, result_at);
      }
    }
    is_complete_ = false;
    return 0;
  }

 private:
  std::ptrdiff_t value_of(const char* symbol) {
    const void* address = dlsym(library_, symbol);
    is_complete_ &= address != nullptr;
    return address != nullptr ? field_at<std::ptrdiff_t>(address, 0) : 0;
  }

  void* library_;
  bool is_complete_ = true;
};

struct HotSpot {
  bool interprets(std::uintptr_t address) const { return address - interpreter < interpreter_size; }

  std::string_view class_of(const void* method) const {
    for (const std::ptrdiff_t offset : steps_to_name)
      method = field_at<const void*>(method, offset);
    return {static_cast<const char*>(method) + name_text,
            field_at<std::uint16_t>(method, name_size)};
  }

  std::uintptr_t interpreter, interpreter_size;  // 0 if the layout is unknown.
  std::ptrdiff_t steps_to_name[4], name_text, name_size;
};

HotSpot read_layout(std::uintptr_t runtime_address) {
  const Unnoticed unnoticed;
  const std::optional<Module> module = module_at(runtime_address);
  void* library = module ? dlopen(module->name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (library == nullptr) return {};
  StructTable table(library);
  HotSpot found{
      .steps_to_name = {table.find("Method", "_constMethod"),
                        table.find("ConstMethod", "_constants"),
                        table.find("ConstantPool", "_pool_holder"), table.find("Klass", "_name")},
      .name_text = table.find("Symbol", "_body"),
      .name_size = table.find("Symbol", "_length")};
  const auto code = table.find("AbstractInterpreter", "_code", true),
             start = table.find("StubQueue", "_stub_buffer"),
             size = table.find("StubQueue", "_buffer_limit");
  if (!table.is_complete()) return {};
  const auto* queue = field_at<const void*>(reinterpret_cast<const void*>(code), 0);
  found.interpreter = field_at<std::uintptr_t>(queue, start);
  found.interpreter_size = field_at<int>(queue, size);
  return found;
}

// Null while another thread finds out.
const HotSpot* hotspot(std::uintptr_t runtime_address) {
  static constinit HotSpot layout{};
  static constinit std::atomic<bool> begun{false}, known{false};
  if (known) return &layout;
  if (begun.exchange(true)) return nullptr;
  layout = read_layout(runtime_address);
  known = true;
  return &layout;
}

}  // namespace

std::uintptr_t java_caller(Unwinder generated, std::uintptr_t runtime_address) {
  const HotSpot* java = hotspot(runtime_address);
  if (java == nullptr) return 0;
  const std::uintptr_t* frame = generated.frame_pointer();
  const bool in_native_method =
      java->interprets(generated.address()) ||
      static_cast<std::uintptr_t>(frame - generated.stack_pointer()) <= max_wrapper_words;
  if (!in_native_method) return generated.address();
  if (!java->interprets(frame[1])) return frame[1];
  const auto* caller = reinterpret_cast<const std::uintptr_t*>(frame[0]);
  const std::string_view name = java->class_of(reinterpret_cast<const void*>(caller[method_slot]));
  return spool::starts_with_any(name, library_packages) ? 0 : caller[bytecode_slot];
}

}  // namespace kernscope::trace

// CUPTI, loaded at run time: one build serves 12.x and 13.x, and machines that have neither.
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_result.h>
#include <cupti_version.h>

#include <atomic>

#include "spool/layout.hpp"

namespace kernscope::trace {

#define KERNSCOPE_CUPTI_REQUIRED(X) \
  X(GetVersion)                     \
  X(GetTimestamp)                   \
  X(GetResultString)                \
  X(GetCallbackName)                \
  X(GetContextId)                   \
  X(GetStreamIdEx)                  \
  X(Subscribe)                      \
  X(Unsubscribe)                    \
  X(EnableCallback)                 \
  X(SetThreadIdType)                \
  X(ActivitySetAttribute)           \
  X(ActivityRegisterCallbacks)      \
  X(ActivityEnable)                 \
  X(ActivityGetNextRecord)          \
  X(ActivityGetNumDroppedRecords)   \
  X(ActivityFlushAll)

#define KERNSCOPE_CUPTI_OPTIONAL(X) \
  X(ActivityEnableAndDump)          \
  X(ActivityEnableRuntimeApi)       \
  X(ActivityEnableDriverApi)        \
  X(ActivityConfigureUnifiedMemoryCounter)

struct Cupti {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define KERNSCOPE_MEMBER(name) decltype(&cupti##name) name;
  KERNSCOPE_CUPTI_REQUIRED(KERNSCOPE_MEMBER)
  KERNSCOPE_CUPTI_OPTIONAL(KERNSCOPE_MEMBER)
#undef KERNSCOPE_MEMBER

  const char* describe(CUptiResult result) const;

  CUpti_SubscriberHandle subscriber;
  std::uint32_t version;
  bool simulated;

  /// False before set-up, after a fatal error and in a forked child: CUPTI must not be called.
  std::atomic<bool> usable;
};

// What cuptiGetVersion gives for the releases that changed something we rely on.
inline constexpr std::uint32_t cupti_12_4 = 22, cupti_12_8 = 26;

extern constinit Cupti cupti;

/// Finds a CUPTI that accepts `callback` as its subscriber. If none does, it reports why.
bool subscribe_to_cupti(const spool::Session& session, CUpti_CallbackFunc callback);

}  // namespace kernscope::trace

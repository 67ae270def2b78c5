#include "record/samples/linux_kernel.hpp"

#include <gtest/gtest.h>

namespace kernscope::record {
namespace {

template <typename Field, typename Value>
bool allows_timer_with(Field LinuxKernel::*field, Value value) {
  LinuxKernel kernel{"5.15.0-91-generic", "#101-Ubuntu SMP", "ro quiet\n", "(null)\n", true, true};
  kernel.*field = value;
  return fires_in_user_code(kernel);
}

TEST(LinuxKernel, OrdinaryOnesGetTheTimer) {
  for (const char* release : {"4.18.0-553.el8_10.x86_64", "5.4.0", "6.8.0-45-generic", "10.1"}) {
    EXPECT_TRUE(allows_timer_with(&LinuxKernel::release, release)) << release;
  }
  EXPECT_TRUE(allows_timer_with(&LinuxKernel::version, "#1 SMP PREEMPT_DYNAMIC Debian 6.1"));
  EXPECT_TRUE(allows_timer_with(&LinuxKernel::command_line, "nohz=on isolcpus=2,3\n"));
  EXPECT_TRUE(allows_timer_with(&LinuxKernel::tickless_cores, ""));
}

TEST(LinuxKernel, OneThatMightFireItInASystemCallDoesNot) {
  EXPECT_FALSE(allows_timer_with(&LinuxKernel::release, "4.4.0"));
  EXPECT_FALSE(allows_timer_with(&LinuxKernel::shows_system_calls, false));
  EXPECT_FALSE(allows_timer_with(&LinuxKernel::version, "#1 SMP PREEMPT RT Wed Sep 16"));
  EXPECT_FALSE(allows_timer_with(&LinuxKernel::version, "#1 SMP PREEMPT_RT Thu Jan 5"));
  EXPECT_FALSE(allows_timer_with(&LinuxKernel::counts_by_ticks, false));
  EXPECT_FALSE(allows_timer_with(&LinuxKernel::tickless_cores, "2-15\n"));
  for (const char* line : {"ro nohz_full=2-15\n", "isolcpus=nohz,domain,2-15\n", ""}) {
    EXPECT_FALSE(allows_timer_with(&LinuxKernel::command_line, line)) << line;
  }
}

TEST(LinuxKernel, AClockThatTicksIsToldFromOneThatRuns) {
  EXPECT_TRUE(moves_in_steps(CLOCK_MONOTONIC_COARSE));
  EXPECT_FALSE(moves_in_steps(CLOCK_THREAD_CPUTIME_ID));
}

}  // namespace
}  // namespace kernscope::record

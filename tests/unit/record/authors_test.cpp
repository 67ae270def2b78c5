#include "record/sites/authors.hpp"

#include <gtest/gtest.h>

namespace kernscope::record {
namespace {

TEST(Authors, ALoggerIsKnownByItsNameAndAMathematicalLogIsNone) {
  for (const char* name : {"log", "log_line", "app::Logger::write", "ProgressBar.update",
                           "printProgress", "log_time_stamp", "Log<int>::operator()"}) {
    EXPECT_TRUE(is_logger(name)) << name;
  }
  for (const char* name : {"main", "log_softmax", "log_time", "dialog", "get_timestamp", "",
                           "train_with_logging", "Logger::start_timer", "bench<Logger>"}) {
    EXPECT_FALSE(is_logger(name)) << name;
  }
}

TEST(Authors, AStaticRuntimeIsNotTheUsersButAFunctionNamedLikeItIs) {
  const auto bare = [](const char* function, const char* symbol) {
    return is_library_code({"app+0x10", 0, function, symbol});
  };
  EXPECT_TRUE(bare("cudaSetDevice", "cudaSetDevice"));
  EXPECT_TRUE(bare("cudaMalloc<float>", "_Z10cudaMallocIfE9cudaErrorPPT_m"));
  EXPECT_TRUE(bare("libcudart_static_0f3a", "libcudart_static_0f3a"));
  EXPECT_FALSE(bare("cudaBfs", "_Z7cudaBfsv"));
  EXPECT_FALSE(bare("cuda", "cuda"));
}

TEST(Authors, TheUsersWrappersArePassedOverByTheirNamespace) {
  const auto named = [](const char* function) { return is_library_code({"/a/b.h", 9, function}); };
  EXPECT_TRUE(named("cuda_wrappers::launch<Step>"));
  EXPECT_TRUE(named("app::cuda_wrappers::Array<int>::read"));
  EXPECT_FALSE(named("app::solve<app::cuda_wrappers::Array<int> >"));
  EXPECT_FALSE(named("my_cuda_wrappers::launch"));
}

TEST(Authors, HeadersAreLibrariesWhereverTheToolkitLies) {
  EXPECT_TRUE(is_library_code({"/srv/toolkit/include/cccl/thrust/copy.h", 9, "copy"}));
  EXPECT_TRUE(is_library_code({"/srv/app/external/spdlog/logger.h", 9, "log"}));
  EXPECT_FALSE(is_library_code({"/usr/src/app/include/timer.h", 9, "now"}));
}

}  // namespace
}  // namespace kernscope::record

#include "analysis/short_names.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

namespace kernscope::analysis {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> shortened(const std::vector<std::string_view>& names) {
  return short_names(names);
}

TEST(ShortNames, KeepTheFunctionAndItsFunctor) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"relax(int const*, float*)", "relax"},
      {"void graph::(anonymous namespace)::relax<float, 128>(float*)", "relax"},
      {"void <unnamed>::relax<float, (int)6, (bool)0>(T1 *)", "relax"},
      {"void at::native::vectorized_elementwise_kernel<4, at::native::BinaryFunctor<float, float, "
       "float, at::native::MulFunctor<float> >, std::array<char*, 3ul> >(int)",
       "vectorized_elementwise_kernel<MulFunctor>"},
      {"void at::elementwise_kernel<128, at::gpu_kernel_impl<at::relu(at::Iter&)::{lambda()#1}::"
       "operator()() const::{lambda(float)#1}>(at::Iter&)::{lambda(int)#1}>(int)",
       "elementwise_kernel<relu>"},
      {"void each<(int)4, void at::<unnamed>::gelu<float>(T1 &)::[lambda(float) (instance 1)]>(T2)",
       "each<gelu>"},
      {"void "
       "thrust::core::_kernel_agent<thrust::ParallelForAgent<thrust::unary_transform_f<thrust::"
       "normal_iterator<thrust::device_ptr<edge>>, edge *, thrust::no_stencil_tag, saxpy, thrust::"
       "always_true_predicate>, long>, long>(T2)",
       "ParallelForAgent<saxpy>"},
      {"void cub::DeviceReduceKernel<cub::DeviceReducePolicy<int, cub::NullType>::Policy600, "
       "thrust::"
       "transform_iterator<square, int*>, thrust::plus<int> >(int)",
       "DeviceReduceKernel<square, plus>"},
      {"void cutlass::Kernel<cutlass_80_sgemm_64x64_nn>(cutlass_80_sgemm_64x64_nn::Params)",
       "cutlass_80_sgemm_64x64_nn"},
      {"std::enable_if<!(false), void>::type internal::gemvx::kernel<int, float>(int)",
       "gemvx::kernel"},
  };
  for (const auto& [name, expected] : cases) EXPECT_THAT(shortened({name}), ElementsAre(expected));
}

TEST(ShortNames, LeaveOtherTextAlone) {
  for (const std::string_view name : {"", "NVIDIA internal", "triton_poi_fused_0", "solve (pass 2)",
                                      "a<b", "a>(b)", "()", "<>"}) {
    EXPECT_THAT(shortened({name}), ElementsAre(name));
  }
}

TEST(ShortNames, AddOnlyWhatTellsNamesakesApart) {
  EXPECT_THAT(shortened({"void k<4, Fill<float>>(int)", "void k<2, Fill<unsigned int>>(int)"}),
              ElementsAre("k<Fill, float>", "k<Fill, unsigned int>"));
  EXPECT_THAT(shortened({"void k<float, (int)128>()", "void k<float, (int)256>()",
                         "void k<long, (int)128>()"}),
              ElementsAre("k<float, 128>", "k<float, 256>", "k<long>"));
  EXPECT_THAT(shortened({"push::step(int)", "pull::step(int)"}),
              ElementsAre("push::step", "pull::step"));
  EXPECT_THAT(shortened({"scale(float*)", "scale(float*, int)"}),
              ElementsAre("scale(float*)", "scale(float*, int)"));
  EXPECT_THAT(shortened({"void k<main::{lambda(int)#1}>()", "void k<main::{lambda(int)#2}>()"}),
              ElementsAre("k<main, #1>", "k<main, #2>"));
  EXPECT_THAT(shortened({"void k<int**>()", "void k<int*>()", "k #1"}),
              ElementsAre("k #2", "k #3", "k #1"));
}

TEST(ShortNames, NeverMergeDifferentNames) {
  const std::string_view parts[] = {"void ", "k",   "k", "f",         "<",      "<",   ">",
                                    ">",     "(",   ")", ", ",        "::",     "int", "*",
                                    "1",     " #1", "{", "unsigned ", "kernel", "é"};
  std::mt19937 random(1);
  const auto noise = [&] {
    std::string text;
    for (auto left = random() % 5; left > 0; --left) text += parts[random() % std::size(parts)];
    return text;
  };
  std::set<std::string> names;
  while (names.size() < 20'000) {
    names.insert(noise() + noise());
    names.insert("void k<" + noise() + ">(" + noise() + ")");
  }
  const std::vector<std::string> result = shortened({names.begin(), names.end()});
  EXPECT_EQ(std::set(result.begin(), result.end()).size(), names.size());
}

TEST(ShortNames, TakeAnyDepthOfNesting) {
  std::string name = "void k";
  for (int level = 0; level < 200'000; ++level) name += "<wrap";
  name += "<work" + std::string(200'001, '>') + "()";
  EXPECT_THAT(shortened({name}), ElementsAre("k<work>"));
}

}  // namespace
}  // namespace kernscope::analysis

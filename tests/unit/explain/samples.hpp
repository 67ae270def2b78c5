// Stack samples for the programs of a Machine.
#pragma once

#include "machine.hpp"
#include "model/activity.hpp"

namespace kernscope::testing {

using model::Activity;

/// Spends that time in the stack, with a sample for each millisecond.
inline void sampled(Machine& m, int milliseconds, model::SiteId stack,
                    Activity activity = Activity::computing) {
  model::Builder& builder = m.scene.builder;
  repeat(milliseconds, [&] {
    builder.add({.start = m.now - ms / 2,
                 .end = m.now + ms / 2,
                 .value = stack,
                 .label = builder.label(model::sample_label(builder, activity, stack)),
                 .track = builder.track({model::Lane::samples, 0, m.thread})});
    m.host(ms);
  });
}

inline model::SiteId library(Machine& m, const char* file, const char* function,
                             model::SiteId caller) {
  model::Builder& builder = m.scene.builder;
  return builder.site(
      {builder.string(file), 0, builder.string(function), caller, model::library_frame});
}

/// Parses for 50 ms, and then has ten gaps of 9 ms, each followed by a kernel of 20 ms.
inline void loader(Machine& m) {
  const model::SiteId main = m.site(9);
  sampled(m, 50, m.site(3, "parse", main));
  m.launch(5 * us), m.read();
  repeat(10, [&] {
    m.range("load", [&] {
      sampled(m, 6, library(m, "torch/utils/data/dataloader.py", "next", m.site(5, "fetch", main)),
              Activity::pipe);
      sampled(m, 2, m.site(7, "augment", main));
    });
    m.range("log", [&] { sampled(m, 1, m.site(8, "augment", main)); });
    // The GPU is busy meanwhile.
    m.launch(20 * ms), sampled(m, 15, m.site(1, "hidden", main)), m.read();
  });
}

}  // namespace kernscope::testing

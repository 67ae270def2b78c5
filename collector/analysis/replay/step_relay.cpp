#include "analysis/replay/step_relay.hpp"

namespace kernscope::analysis {
namespace {

// Enough to be worth waking a thread for, and few enough to stay in the cache.
constexpr std::size_t batch_items = 1024, max_sent = 2;

}  // namespace

void StepRelay::add(const Step& step) {
  filling_.steps.emplace_back(step, step.work.size());
  for (const Work& work : step.work) filling_.work.emplace_back(work, *work.operation);
  if (filling_.steps.size() + filling_.work.size() >= batch_items) send();
}

void StepRelay::finish() {
  while (!sent_.empty()) await_oldest();
  visit(filling_);
}

void StepRelay::send() {
  sent_.push_back(worker_.run([this, batch = std::move(filling_)]() mutable {
    visit(batch);
    return std::move(batch);
  }));
  filling_ = sent_.size() > max_sent ? await_oldest() : Batch();
}

StepRelay::Batch StepRelay::await_oldest() {
  std::future<Batch> oldest = std::move(sent_.front());
  sent_.pop_front();
  return oldest.get();
}

// It leaves the batch empty.
void StepRelay::visit(Batch& batch) const {
  Step step;
  auto next = batch.work.begin();
  for (const auto& [bare, count] : batch.steps) {
    static_cast<BareStep&>(step) = bare;
    for (step.work.clear(); step.work.size() < count; ++next) {
      step.work.emplace_back(next->first).operation = &next->second;
    }
    visit_(step);
  }
  batch.steps.clear();
  batch.work.clear();
}

}  // namespace kernscope::analysis

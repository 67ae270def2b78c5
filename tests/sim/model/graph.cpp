#include "model/graph.hpp"

#include <algorithm>

#include "model/failure.hpp"

namespace kernscope::sim {
namespace {

[[noreturn]] void spoil(Capture& capture, CUresult code) {
  capture.invalidated = true;
  throw Failure{code};
}

// Whether every node leads to the origin's last ones.
bool all_joined(const Graph& graph, const std::vector<std::size_t>& last_nodes) {
  std::vector<bool> followed(graph.nodes.size());
  for (const std::size_t node : last_nodes) followed[node] = true;
  for (const Graph::Node& node : graph.nodes) {
    for (const std::size_t earlier : node.after) followed[earlier] = true;
  }
  return std::find(followed.begin(), followed.end(), false) == followed.end();
}

template <typename Members>
void release_from(const Capture* capture, Members& members) {
  for (auto& [handle, member] : members) {
    if (member->point.capture.get() == capture) member->point = {};
  }
}

}  // namespace

void begin_capture(Stream& stream, CUstreamCaptureMode mode) {
  require(&stream != &stream.context->legacy, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  require(!stream.point.capture, CUDA_ERROR_ILLEGAL_STATE);
  stream.point.capture = std::make_shared<Capture>(Capture{&stream, mode, &this_thread});
  gpu().captures.push_back(stream.point.capture);
}

Graph end_capture(Stream& stream) {
  const auto [capture, last_nodes] = stream.point;
  require(capture != nullptr, CUDA_ERROR_ILLEGAL_STATE);
  require(capture->origin == &stream, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
  std::erase(gpu().captures, capture);
  release_from(capture.get(), gpu().streams);
  release_from(capture.get(), gpu().events);
  require(!capture->invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  require(all_joined(capture->graph, last_nodes), CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
  return std::move(capture->graph);
}

Capture* capture_that_bars(const Stream& stream) {
  if (&stream != &stream.context->legacy) return nullptr;
  for (const auto& capture : gpu().captures) {
    if (capture->origin->context == stream.context && capture->origin->blocking()) {
      return capture.get();
    }
  }
  return nullptr;
}

bool capturing(Stream& stream) {
  if (Capture* other = capture_that_bars(stream)) spoil(*other, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  return stream.point.capture != nullptr;
}

void capture_work(Stream& stream, const Work& work) {
  Capture& capture = *stream.point.capture;
  require(!capture.invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  auto& nodes = capture.graph.nodes;
  nodes.push_back({work, stream.point.nodes, &stream == capture.origin ? 0 : stream.id});
  stream.point.nodes = {nodes.size() - 1};
}

void join_capture(Stream& stream, const CapturePoint& point) {
  if (&stream == &stream.context->legacy) spoil(*point.capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  if (stream.point.capture && stream.point.capture != point.capture) {
    spoil(*point.capture, CUDA_ERROR_STREAM_CAPTURE_MERGE);
  }
  stream.point.capture = point.capture;
  stream.point.nodes.insert(stream.point.nodes.end(), point.nodes.begin(), point.nodes.end());
}

void refuse_if_captured(const CapturePoint& point, CUresult code) {
  if (point.capture) spoil(*point.capture, code);
}

void refuse_unsafe_call() {
  if (this_thread.capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  for (const auto& capture : gpu().captures) {
    const bool own = capture->thread == &this_thread;
    const bool both_global = capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
                             this_thread.capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    if (own ? capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED : both_global) {
      spoil(*capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
  }
}

}  // namespace kernscope::sim

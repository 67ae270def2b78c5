// Graphs, and the capture of streams into them. Every function here needs the GPU's lock.
#pragma once

#include "model/gpu.hpp"
#include "model/work.hpp"

struct CUgraph_st {
  struct Node {
    kernscope::sim::Work work;
    std::vector<std::size_t> after;  // Earlier nodes.
    std::uint32_t side_stream = 0;   // Its stream's id, if it was captured from a forked one.
  };

  std::vector<Node> nodes;
};

struct CUgraphExec_st {
  CUgraph_st graph;
  std::uint32_t id;
};

namespace kernscope::sim {

using Graph = CUgraph_st;

struct Capture {
  Stream* origin;
  CUstreamCaptureMode mode;
  const ThreadState* thread;
  Graph graph;
  bool invalidated = false;
};

void begin_capture(Stream& stream, CUstreamCaptureMode mode);
Graph end_capture(Stream& stream);

/// Whether the stream is capturing. Fails for a legacy stream that would have to wait for a
/// capture.
bool capturing(Stream& stream);

/// For the legacy stream, the capture of a blocking stream in its context; otherwise null.
Capture* capture_that_bars(const Stream& stream);

void capture_work(Stream& stream, const Work& work);

/// Makes the stream's next node depend on a point, and draws the stream into that capture.
void join_capture(Stream& stream, const CapturePoint& point);

/// Fails, and spoils the capture, if the point is in one.
void refuse_if_captured(const CapturePoint& point, CUresult code);

/// The same for any capture whose mode bars this thread from calls that may synchronize.
void refuse_unsafe_call();

}  // namespace kernscope::sim

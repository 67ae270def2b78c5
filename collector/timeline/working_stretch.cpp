#include "timeline/queries.hpp"

namespace kernscope::timeline {
namespace {

constexpr int resolution = 1024;
constexpr int max_cuts = 8;

// Only a pause of this share of the stretch can part set-up from work.
constexpr double long_pause = 0.03;

// An end is cut off if its share of the work is less than this times its share of the time.
constexpr double sparse = 0.45;

// Uploading the input can take longer than all the work on it.
constexpr double weight_of_transfers = 0.1;

/// Operations with no long pause between them.
struct Burst {
  Window window;
  double count = 0, busy = 0;
};

std::vector<Burst> bursts_in(const Contents& contents, const Level& streams, Window window) {
  std::vector<Piece> all;
  pieces(streams, {window.start, window.end, resolution}, no_deadline, all);
  const auto pause = static_cast<Ns>(static_cast<double>(window.end - window.start) * long_pause);
  std::vector<Burst> bursts;
  for (const Piece& piece : all) {
    if (bursts.empty() || piece.start - bursts.back().window.end > pause)
      bursts.push_back({{piece.start, piece.end}});
    Burst& burst = bursts.back();
    const bool computes = contents.catalog().labels[piece.look].kind == model::Kind::kernel;
    burst.window.end = std::max(burst.window.end, piece.end);
    burst.count += static_cast<double>(piece.count);
    burst.busy += static_cast<double>(piece.busy + 1) * (computes ? 1 : weight_of_transfers);
  }
  return bursts;
}

// The run of bursts whose share of the work most exceeds what its length costs.
Window densest(const std::vector<Burst>& bursts, Window window) {
  Burst total;
  for (const Burst& burst : bursts) total.count += burst.count, total.busy += burst.busy;
  Window best = window;
  double best_gain = 1 - sparse;
  for (auto first = bursts.begin(); first != bursts.end(); ++first) {
    double work = 0;
    for (auto last = first; last != bursts.end(); ++last) {
      work += (last->count / total.count + last->busy / total.busy) / 2;
      const double time =
          share_at(last->window.end, window) - share_at(first->window.start, window);
      if (work - sparse * time <= best_gain) continue;
      best_gain = work - sparse * time;
      best = {first->window.start, last->window.end};
    }
  }
  return best;
}

}  // namespace

Window working_stretch(const Contents& contents) {
  const model::Catalog& catalog = contents.catalog();
  Level streams;
  Glance all;
  for (model::TrackId track = 0; track < contents.tracks.size(); ++track) {
    if (!contents.tracks[track] || catalog.tracks[track].lane != model::Lane::stream) continue;
    streams.push_back(contents.tracks[track]);
    all.merge(streams.back()->whole());
  }
  if (all.start >= all.end) return {catalog.run.start, catalog.run.end};
  Window window{all.start, all.end};
  for (int cut = 0; cut < max_cuts; ++cut) {
    const Window narrower = densest(bursts_in(contents, streams, window), window);
    if (narrower == window || narrower.start == narrower.end) break;
    window = narrower;
  }
  return window;
}

}  // namespace kernscope::timeline

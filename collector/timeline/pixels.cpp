// Each of these walks a strip only until its glances are no wider than a pixel.
#include "timeline/queries.hpp"

namespace kernscope::timeline {
namespace {

class Ruler {
 public:
  explicit Ruler(const View& view)
      : window_{view.start, std::max(view.end, view.start + 1)},
        pixels_(std::max(view.pixels, 1)),
        pixels_per_ns_(pixels_ / static_cast<double>(window_.end - window_.start)),
        pixel_ns_((window_.end - window_.start) / pixels_) {}

  std::size_t pixels() const { return pixels_; }
  bool is_narrow(const Glance& glance) const { return glance.end - glance.start <= pixel_ns_; }

  /// In pixels from the left edge, and within the view.
  double position(Ns time) const {
    return static_cast<double>(std::clamp(time, window_.start, window_.end) - window_.start) *
           pixels_per_ns_;
  }
  std::size_t pixel(Ns time) const {
    return std::min(static_cast<int>(position(time)), pixels_ - 1);
  }
  Ns start_of(std::size_t pixel) const {
    return window_.start + static_cast<Ns>(static_cast<double>(pixel) / pixels_per_ns_) + 1;
  }

  /// Calls `use` for the visible glances that are narrow, single, or all that the deadline allows.
  bool resolve(const Strip& strip, Deadline deadline, auto&& use) const {
    bool is_fine = true;
    const auto open = [&](const Glance& glance) {
      if (!touches(glance, window_)) return false;
      if (glance.count > 1 && !is_narrow(glance)) return true;
      use(glance);
      return false;
    };
    strip.walk(
        true, deadline, open, [](const Glance&, std::int64_t) {},
        [&](const Glance& glance) { is_fine = false, use(glance); });
    return is_fine;
  }

 private:
  Window window_;
  int pixels_;
  double pixels_per_ns_;
  Ns pixel_ns_;
};

/// Narrow glances are merged by the pixel that they start in, and wide ones stay themselves.
class Gathering {
 public:
  explicit Gathering(const Ruler& ruler) : narrow(ruler.pixels()), ruler_(ruler) {}

  void add(const Glance& glance) {
    ruler_.is_narrow(glance) ? narrow[ruler_.pixel(glance.start)].merge(glance) : add_wide(glance);
  }

  void give(std::vector<Piece>& pieces) {
    if (!std::is_sorted(wide_.begin(), wide_.end(), is_before))
      std::sort(wide_.begin(), wide_.end(), is_before);
    if (wide_.size() > 2 * narrow.size()) merge_wide();
    pieces.clear();
    const auto keep = [&](const Glance& glance) {
      pieces.push_back(
          {glance.start, glance.end, glance.busy, glance.count, glance.tag, glance.weight});
    };
    auto wide = wide_.begin();
    for (const Glance& glance : narrow) {
      if (glance.count == 0) continue;
      while (wide != wide_.end() && is_before(*wide, glance)) keep(*wide++);
      keep(glance);
    }
    std::for_each(wide, wide_.end(), keep);
  }

  std::vector<Glance> narrow;  // By pixel.

 private:
  static bool is_before(const Glance& a, const Glance& b) {
    return a.start != b.start ? a.start < b.start : a.end > b.end;
  }

  // Apart, so that `add` is small enough to be inlined.
  [[gnu::noinline]] void add_wide(const Glance& glance) { wide_.push_back(glance); }

  // There can be so many only where they hide each other.
  void merge_wide() {
    std::vector<Glance> merged;
    for (const Glance& glance : wide_) {
      if (merged.empty() || ruler_.pixel(merged.back().start) != ruler_.pixel(glance.start))
        merged.emplace_back();
      merged.back().merge(glance);
    }
    wide_ = std::move(merged);
  }

  const Ruler ruler_;
  std::vector<Glance> wide_;
};

// Were a glance to count wholly for the pixel that it starts in, which cause has the most time in
// a pixel would be a matter of chance.
void share_out(Glance glance, const Ruler& ruler, std::vector<Glance>& pixels) {
  const std::size_t pixel = ruler.pixel(glance.start);
  const Ns border = ruler.start_of(pixel + 1);
  if (glance.count > 1 && pixel + 1 < pixels.size() && glance.start < border &&
      border < glance.end) {
    const double share = share_at(border, {glance.start, glance.end});
    Glance rest = glance;
    rest.start = glance.end = border;
    glance.busy = static_cast<Ns>(static_cast<double>(glance.busy) * share);
    glance.count = std::clamp(static_cast<std::uint32_t>(glance.count * share), 1U, rest.count - 1);
    rest.busy -= glance.busy;
    rest.count -= glance.count;
    pixels[pixel + 1].merge(rest);
  }
  pixels[pixel].merge(glance);
}

}  // namespace

bool pieces(const Level& level, const View& view, Deadline deadline, std::vector<Piece>& pieces) {
  const Ruler ruler(view);
  Gathering all(ruler);
  bool is_fine = true;
  for (const auto& strip : level) {
    is_fine &= ruler.resolve(*strip, deadline, [&](const Glance& glance) { all.add(glance); });
  }
  all.give(pieces);
  return is_fine;
}

bool gap_pieces(const Level& causes, const View& view, Deadline deadline,
                std::vector<Piece>& pieces) {
  const Ruler ruler(view);
  Gathering all(ruler);
  std::vector<Glance> of_cause(ruler.pixels());
  bool is_fine = true;
  for (const auto& strip : causes) {
    is_fine &= ruler.resolve(*strip, deadline, [&](const Glance& glance) {
      ruler.is_narrow(glance) ? share_out(glance, ruler, of_cause) : all.add(glance);
    });
    for (std::size_t pixel = 0; pixel < of_cause.size(); ++pixel) {
      Glance& sum = of_cause[pixel];
      if (sum.count == 0) continue;
      sum.weight = sum.busy;
      all.narrow[pixel].merge(sum);
      sum = {};
    }
  }
  all.give(pieces);
  return is_fine;
}

bool shares(const Level& level, const View& view, Deadline deadline, std::vector<float>& shares) {
  const Ruler ruler(view);
  shares.assign(ruler.pixels(), 0);
  const auto spread = [&](const Glance& glance) {
    if (glance.busy == 0) return;
    const double density =
        static_cast<double>(glance.busy) / static_cast<double>(glance.end - glance.start);
    const double from = ruler.position(glance.start), to = ruler.position(glance.end);
    const int last = std::min(static_cast<int>(to), static_cast<int>(shares.size()) - 1);
    for (int pixel = static_cast<int>(from); pixel <= last; ++pixel) {
      const double covered = std::min(to, pixel + 1.0) - std::max<double>(from, pixel);
      shares[pixel] = std::min(1.0F, shares[pixel] + static_cast<float>(covered * density));
    }
  };
  bool is_fine = true;
  for (const auto& strip : level) is_fine &= ruler.resolve(*strip, deadline, spread);
  return is_fine;
}

bool amounts(const Level& level, const View& view, Deadline deadline,
             std::vector<std::int64_t>& bytes) {
  const Ruler ruler(view);
  bytes.assign(ruler.pixels(), 0);
  const auto raise = [&](const Glance& glance) {
    if (glance.start >= view.end || (glance.end <= view.start && glance.start < glance.end)) return;
    const std::size_t last = ruler.pixel(std::max(glance.start, glance.end - 1));
    for (std::size_t pixel = ruler.pixel(glance.start); pixel <= last; ++pixel) {
      bytes[pixel] = std::max(bytes[pixel], glance.weight);
    }
  };
  bool is_fine = true;
  for (const auto& strip : level) is_fine &= ruler.resolve(*strip, deadline, raise);
  return is_fine;
}

}  // namespace kernscope::timeline

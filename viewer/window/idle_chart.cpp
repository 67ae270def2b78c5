#include "window/idle_chart.hpp"

#include <QPainter>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "report/highlights.hpp"
#include "report/table.hpp"
#include "report/wording.hpp"
#include "support/units.hpp"

namespace kernscope::viewer {
namespace {

constexpr int bar_height = 18, lines_top = bar_height + 6;

constexpr const char* explanations[] = {
    "The launching thread was running the program's own code.",
    "The launching thread was still in a sync, a query or a blocking copy.",
    "The launching thread was allocating, freeing or registering memory.",
    "The launching thread was in another CUDA call.",
    "The next launch or copy had begun, but its work had not yet started.",
    "The work was queued already: latency on the device, or a wait for an event.",
    "A context, a library or a module was being set up.",
    "The profiler was doing work of its own.",
    "The launch of the next operation is not in the recording."};
static_assert(std::size(explanations) == std::size(analysis::cause_names));

}  // namespace

IdleChart::IdleChart(const analysis::Summary& summary) : whole_(report::gpu_span(summary)) {
  parts_.push_back({"Busy", "A kernel, a copy or a memset was running.", summary.totals.gpu_busy});
  const auto& times = summary.gaps.times;
  for (const std::size_t index : report::heaviest_rows({times.begin(), times.end()})) {
    const auto cause = static_cast<analysis::Cause>(index);
    parts_.push_back(
        {"Idle: " + plain(report::meaning_of(cause)), explanations[index], times.at(index), cause});
  }
  listed_ = 1 + std::count_if(parts_.begin() + 1, parts_.end(),
                              [&](const Part& part) { return part.time > whole_ / 100; });
  setFixedHeight(lines_top + static_cast<int>(listed_) * line_height());
}

void IdleChart::draw(QPainter& painter) {
  const QFontMetrics metrics = painter.fontMetrics();
  const int share_width = metrics.horizontalAdvance(" >99%") + 6;
  const int time_width = metrics.horizontalAdvance("00.0 ms");
  double left = 0;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = parts_[index];
    const QColor colour = part.cause ? theme().of_cause(*part.cause) : theme().kernel;
    const double length =
        width() * static_cast<double>(part.time) / std::max(1.0, static_cast<double>(whole_));
    painter.fillRect(QRectF(left, 0, length, bar_height), colour);
    left += length;
    if (index >= listed_) continue;
    const QRect line(0, lines_top + static_cast<int>(index) * line_height(), width(),
                     line_height());
    const QRect name = line.adjusted(16, 0, -share_width - time_width, 0);
    painter.fillRect(0, line.center().y() - 4, 10, 10, colour);
    painter.drawText(name, Qt::AlignVCenter,
                     metrics.elidedText(part.name, Qt::ElideRight, name.width()));
    painter.drawText(line.adjusted(0, 0, -share_width, 0), Qt::AlignVCenter | Qt::AlignRight,
                     duration(part.time));
    painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight, plain(share_text(part.time, whole_)));
  }
}

QString IdleChart::describe(QPoint point) const {
  const auto index = static_cast<std::size_t>((point.y() - lines_top) / line_height());
  return point.y() >= lines_top && index < listed_ ? parts_[index].explanation : QString();
}

}  // namespace kernscope::viewer

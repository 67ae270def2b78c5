#include "panels/histogram_chart.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "support/units.hpp"

namespace kernscope::viewer {
namespace {

using Bin = timeline::Histogram::Bin;

constexpr int margin = 10, min_bar_width = 3;

// Zero has no logarithm.
double positive(double ns) {
  return std::max(ns, 0.25);
}

}  // namespace

HistogramChart::HistogramChart(Session& session) : session_(session), guide_(session, nullptr) {
  setMouseTracking(true);
  setMinimumWidth(11 * fontMetrics().height());
  setAccessibleName("Histogram of durations");
  connect(&job_, &Job::failed, this, &HistogramChart::clear);
  connect(&job_, &Job::progressed, this,
          [this](double share) { clear(QString("Computing… %1%").arg(qRound(100 * share))); });
}

void HistogramChart::clear(const QString& notice) {
  histogram_ = {};
  notice_ = notice;
  update();
}

void HistogramChart::show_durations(const QString& title, timeline::Subjects subjects,
                                    const QColor& colour) {
  const auto& timeline = session_.timeline();
  const model::Window window = window_of(session_);
  if (subjects == asked_subjects_ && window == asked_window_ &&
      timeline == asked_timeline_.lock()) {
    return;
  }
  asked_timeline_ = timeline;
  asked_window_ = window;
  asked_subjects_ = subjects;
  job_.cancel();
  if (subjects.empty() || !timeline) return clear({});
  const auto work = [timeline, subjects = std::move(subjects), window](const Progress& progress) {
    return timeline::histogram_of(timeline->recording(), subjects, window, progress);
  };
  job_.start(work, [this, title, colour](timeline::Histogram histogram) {
    clear("It does not occur in the selected range.");
    histogram_ = std::move(histogram);
    subjects_ = asked_subjects_;
    title_ = title;
    colour_ = colour;
  });
}

QRect HistogramChart::plot() const {
  const int line = fontMetrics().height();
  const int left = fontMetrics().horizontalAdvance("500k") + margin + 4;
  return rect().adjusted(left, 3 * line + 16, -margin - line, -line - 9);
}

Axis HistogramChart::time_axis() const {
  const QRect area = plot();
  const double room = histogram_.bins.size() == 1 ? 1.1 : 1;
  return {positive(static_cast<double>(histogram_.timing.min) - 0.5) / room,
          (static_cast<double>(histogram_.timing.max) + 0.5) * room, true, area.left() + 3.0,
          area.right() - 3.0};
}

QRect HistogramChart::bar_area(std::size_t bin) const {
  const Axis axis = time_axis();
  const Bin& range = histogram_.bins[bin];
  const int left = qRound(axis.at(positive(static_cast<double>(range.least) - 0.5)));
  const int width = qRound(axis.at(static_cast<double>(range.most) + 0.5)) - left;
  const int shown = std::max(width, histogram_.bins.size() == 1 ? 16 : min_bar_width);
  return {left - (shown - width) / 2, plot().top(), shown, plot().height()};
}

std::optional<std::size_t> HistogramChart::bin_at(QPoint point) const {
  for (std::size_t bin = 0; bin < histogram_.bins.size(); ++bin) {
    if (histogram_.bins[bin].count > 0 && bar_area(bin).contains(point)) return bin;
  }
  return std::nullopt;
}

void HistogramChart::draw(QPainter& painter) {
  const std::vector<Bin>& bins = histogram_.bins;
  if (bins.empty()) return draw_notice(painter, notice_);
  draw_heading(painter);
  const QRect area = plot();
  if (area.height() < 10) return;
  const auto most = static_cast<double>(std::ranges::max(bins, {}, &Bin::count).count);
  const Axis counts{0, most, false, area.bottom() + 1.0, area.top() + 0.0};
  draw_y_axis(painter, area, counts, whole_tick);
  draw_median(painter);
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    if (bins[bin].count == 0) continue;
    QRect bar = bar_area(bin);
    if (hovered_ == bin) painter.fillRect(bar, translucent(theme().accent, 0.15));
    // One outlier among a million must still show.
    const int top = qRound(counts.at(static_cast<double>(bins[bin].count)));
    bar.setTop(std::min(top, area.bottom() - 1));
    painter.fillRect(bar.adjusted(0, 0, -1, 0), colour_);
  }
  const Axis times = time_axis();
  draw_x_axis(painter, area, times, times.ticks(4.0 * fontMetrics().height()), duration_tick);
}

void HistogramChart::draw_heading(QPainter& painter) const {
  const int line = fontMetrics().height();
  QRect area(margin, 7, width() - 2 * margin, line);
  draw_elided(painter, area, title_);
  // As many whole figures as fit.
  const std::pair<const char*, model::Ns> figures[] = {{"90% ≤ ", histogram_.p90},
                                                       {"99% ≤ ", histogram_.p99},
                                                       {"max ", histogram_.timing.max},
                                                       {"min ", histogram_.timing.min}};
  QString text;
  for (const auto& [name, time] : figures) {
    const QString longer = (text.isEmpty() ? "" : text + "  ·  ") + name + duration(time);
    if (fontMetrics().horizontalAdvance(longer) > area.width()) break;
    text = longer;
  }
  painter.setPen(theme().faint_text);
  draw_elided(painter, area.translated(0, line + 2), text);
}

void HistogramChart::draw_median(QPainter& painter) const {
  const QRect area = plot();
  const int x = qRound(time_axis().at(positive(static_cast<double>(histogram_.median))));
  const QString text = "median " + duration(histogram_.median);
  const int length = fontMetrics().horizontalAdvance(text);
  painter.setPen(QPen(theme().text, 1, Qt::DashLine));
  painter.drawLine(x, area.top() - 3, x, area.bottom());
  painter.drawText(std::max(area.left(), std::min(x - length / 2, width() - margin - length)),
                   area.top() - 3 - fontMetrics().descent(), text);
}

QString HistogramChart::describe(QPoint point) const {
  const std::optional<std::size_t> bin = bin_at(point);
  if (!bin) return {};
  const auto& [least, most, count] = histogram_.bins[*bin];
  return plain(count_text(count) + " of " + count_text(histogram_.timing.count) + " (" +
               share_text(count, histogram_.timing.count) + ") took ") +
         (least == most ? duration(most) : duration(least, 4) + " to " + duration(most, 4)) +
         "\nClick to see the longest of them.";
}

void HistogramChart::mouseMoveEvent(QMouseEvent* event) {
  hovered_ = bin_at(event->pos());
  setCursor(hovered_ ? Qt::PointingHandCursor : Qt::ArrowCursor);
  update();
}

void HistogramChart::mousePressEvent(QMouseEvent* event) {
  const std::optional<std::size_t> bin = bin_at(event->pos());
  if (bin && event->button() == Qt::LeftButton) {
    guide_.to_longest(subjects_, histogram_.bins[*bin].most);
  }
}

void HistogramChart::leaveEvent(QEvent* /*event*/) {
  hovered_.reset();
  update();
}

}  // namespace kernscope::viewer

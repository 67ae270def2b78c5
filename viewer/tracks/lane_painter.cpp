#include "tracks/lane_painter.hpp"

#include <QPainter>
#include <QRegularExpression>

#include "base/text.hpp"
#include "base/theme.hpp"
#include "support/units.hpp"

namespace kernscope::viewer {
namespace {

using timeline::Piece;
using timeline::RowKind;

constexpr double dimmed = 0.16;         // How much of its colour is left to what does not matter.
constexpr double least_strength = 0.4;  // A lone, short item must still be seen.
constexpr int label_margin = 4, label_room_step = 6, min_label_room = 36;
constexpr qsizetype max_labels = 8192;

// The first letters of a cut name should tell it from its neighbours.
QString fitted(QString text, int room, const QFontMetrics& metrics) {
  static const QRegularExpression prefix("^(cuda|cu)(?=[A-Z])|^(\\w+::)+");
  if (metrics.horizontalAdvance(text) > room) text.remove(prefix);
  return metrics.elidedText(text, Qt::ElideRight, room);
}

}  // namespace

void LanePainter::forget() {
  colours_.clear();
  labels_.clear();
}

void LanePainter::paint(Frame& frame, timeline::RowId row, std::int32_t level, int top, int height,
                        QRgb background) {
  if (std::exchange(is_for_dark_, theme().is_dark) != theme().is_dark) colours_.clear();
  const Lane lane{frame, row, QRect(frame.scale.left, top, frame.scale.width, height), background};
  const LaneQuery query{row, level, lane.view, frame.shows_critical_path};
  if (!contents_.fetch(frame.timeline, query, frame.deadline)) frame.unread.push_back(query);
  strip_.reset(lane.view.pixels, background);
  switch (frame.timeline.rows()[row].kind) {
    case RowKind::utilisation: return paint_utilisation(lane);
    case RowKind::memory: return paint_memory(lane);
    default: return paint_pieces(lane);
  }
}

void LanePainter::paint_utilisation(const Lane& lane) {
  Frame& frame = lane.frame;
  for (int column = 0; column < std::ssize(contents_.shares); ++column) {
    strip_[column] = theme().kernel.rgb();
    strip_.set_height(column, contents_.shares[column]);
  }
  strip_.paint(frame.painter, lane.area);
}

void LanePainter::paint_memory(const Lane& lane) {
  Frame& frame = lane.frame;
  const std::int64_t most = contents_.amounts.empty() ? 0 : std::ranges::max(contents_.amounts);
  if (most <= 0) return;
  const QRgb colour = blended(lane.background, theme().kernel.rgb(), 0.25);
  for (int column = 0; column < std::ssize(contents_.amounts); ++column) {
    strip_[column] = colour;
    strip_.set_height(column,
                      static_cast<float>(contents_.amounts[column]) / static_cast<float>(most));
  }
  strip_.paint(frame.painter, lane.area);
  frame.painter.setPen(theme().text);
  frame.painter.drawText(lane.area.adjusted(label_margin, 1, 0, 0), Qt::AlignTop,
                         "up to " + plain(size_text(most)));
}

void LanePainter::paint_pieces(const Lane& lane) {
  Frame& frame = lane.frame;
  if (contents_.pieces.empty() && !frame.shows_critical_path) return;
  fill_strip(lane);
  if (frame.shows_critical_path) {
    light_critical_path(lane);
  } else {
    strip_.paint(frame.painter, lane.area);
  }
  paint_labels(lane);
}

QRgb LanePainter::colour_of(const Lane& lane, timeline::LookId look) {
  if (look >= colours_.size()) colours_.resize(look + 1);
  if (colours_[look] == 0) colours_[look] = theme().of_look(lane.frame.timeline.look(look)).rgb();
  const std::vector<bool>* matches = lane.frame.matches;
  const bool matters = matches == nullptr || (look < matches->size() && (*matches)[look]);
  return matters ? colours_[look] : blended(lane.background, colours_[look], dimmed);
}

// A column that several items share takes the colour of the longest, as strong as they are dense.
void LanePainter::fill_strip(const Lane& lane) {
  const int columns = strip_.columns();
  narrow_.assign(columns, {});
  for (const Piece& piece : contents_.pieces) {
    const double from = lane.columns.near_x_of(piece.start), to = lane.columns.near_x_of(piece.end);
    const QRgb colour = colour_of(lane, piece.look);
    if (piece.count == 1 && to - from >= 2) {
      const int first = std::clamp(qRound(from), 0, columns),
                end = std::clamp(qRound(to), 0, columns);
      for (int column = first; column < end; ++column) strip_[column] = colour;
      // An edge sets it apart from a neighbour of the same colour.
      if (end - first > 4 && end < columns) strip_[end - 1] = blended(colour, lane.background, 0.6);
      continue;
    }
    const double density =
        piece.end > piece.start
            ? static_cast<double>(piece.busy) / static_cast<double>(piece.end - piece.start)
            : 0;
    const int first = static_cast<int>(std::floor(from));
    const int end = std::max(first + 1, static_cast<int>(std::ceil(to)));
    for (int index = std::max(first, 0); index < std::min(end, columns); ++index) {
      Column& column = narrow_[index];
      column.covered += static_cast<float>(
          density * (std::min<double>(to, index + 1) - std::max<double>(from, index)));
      if (piece.weight > column.longest) column.longest = piece.weight, column.colour = colour;
    }
  }
  for (int index = 0; index < columns; ++index) {
    const Column& column = narrow_[index];
    if (column.longest < 0) continue;
    const double covered = std::clamp<double>(column.covered, 0, 1);
    strip_[index] =
        blended(strip_[index], column.colour, least_strength + (1 - least_strength) * covered);
  }
}

// What lies on the path keeps its colour and is underlined, also between a thread's calls.
void LanePainter::light_critical_path(const Lane& lane) {
  Frame& frame = lane.frame;
  const int columns = strip_.columns();
  std::vector<bool> lit(columns);
  for (const Piece& piece : contents_.critical) {
    const int first = static_cast<int>(std::floor(lane.columns.near_x_of(piece.start)));
    const int end = std::max(first + 1, qRound(lane.columns.near_x_of(piece.end)));
    for (int column = std::max(first, 0); column < std::min(end, columns); ++column)
      lit[column] = true;
  }
  for (int column = 0; column < columns; ++column) {
    if (!lit[column]) strip_[column] = blended(lane.background, strip_[column], dimmed);
  }
  strip_.paint(frame.painter, lane.area);
  if (contents_.critical.empty()) return;
  for (int column = 0; column < columns; ++column) {
    if (lit[column]) strip_[column] = theme().text.rgb();
  }
  strip_.paint(frame.painter, lane.area.adjusted(0, lane.area.height() - 3, 0, 0));
}

const QStaticText& LanePainter::label_of(const Lane& lane, timeline::LookId look, int room) {
  if (labels_.size() > max_labels) labels_.clear();
  const quint64 key = quint64{look} << 16 | static_cast<quint64>(room / label_room_step);
  auto label = labels_.find(key);
  if (label != labels_.end()) return *label;
  label = labels_.insert(
      key, QStaticText(fitted(plain(lane.frame.timeline.look(look).text.substr(0, 400)),
                              room - room % label_room_step, lane.frame.painter.fontMetrics())));
  label->setTextFormat(Qt::PlainText);
  return *label;
}

void LanePainter::paint_labels(const Lane& lane) {
  constexpr int max_room = 600;
  QPainter& painter = lane.frame.painter;
  const int top = lane.area.top() + (lane.area.height() - painter.fontMetrics().height() + 1) / 2;
  Ns next_start = INT64_MAX;
  for (auto later = contents_.pieces.rbegin(); later != contents_.pieces.rend(); ++later) {
    const Piece& piece = *later;
    // A later piece that overlaps this one is drawn over it.
    const Ns uncovered_end = std::min(piece.end, std::exchange(next_start, piece.start));
    if (piece.count != 1) continue;
    const int left = qRound(lane.frame.scale.near_x_of(piece.start, 0));
    const int right = qRound(lane.frame.scale.near_x_of(uncovered_end, 0));
    const int room = std::min(right - left - label_margin - 1, max_room);
    if (room < min_label_room) continue;
    const QRgb colour = colour_of(lane, piece.look);
    const bool is_dim = lane.frame.shows_critical_path || colour != colours_[piece.look];
    const int column =
        static_cast<int>((left + label_margin - lane.area.left()) * lane.frame.pixel_ratio);
    const bool is_lit = lane.frame.shows_critical_path && !contents_.critical.empty() &&
                        strip_[column] == theme().text.rgb() && colour == colours_[piece.look];
    painter.setPen(is_dim && !is_lit ? theme().faint_text : Theme::ink_on(colour));
    painter.drawStaticText(left + label_margin, top, label_of(lane, piece.look, room));
  }
}

}  // namespace kernscope::viewer

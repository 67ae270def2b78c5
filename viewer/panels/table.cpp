#include "panels/table.hpp"

#include <numeric>

#include "contrast/page.hpp"
#include "report/csv_text.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::viewer {
namespace {

using Rows = std::vector<std::int32_t>;

constexpr std::int32_t rows_between_reports = 4096, max_copied_depth = 32;

Column figure_column(std::string title, const OfRow<std::optional<std::int64_t>>& figure,
                     std::string (*text_of)(std::int64_t), int minor) {
  return {.title = std::move(title),
          .text =
              [=](std::size_t row) {
                const auto value = figure(row);
                return value ? text_of(*value) : "";
              },
          .amount = [=](std::size_t row) { return static_cast<double>(figure(row).value_or(-1)); },
          .minor = minor};
}

/// The parent of a row at the top is one past the last row.
Rows parents_of(const Table& table) {
  Rows parents, open{static_cast<std::int32_t>(table.size)};
  for (std::size_t row = 0; row < table.size; ++row) {
    open.resize(table.depth(row) + 1);
    parents.push_back(open.back());
    open.push_back(static_cast<std::int32_t>(row));
  }
  return parents;
}

Rows matching(const Table& table, const QString& filter, const Rows& parents,
              const Progress& progress) {
  const auto holds = [&](const std::string& text) {
    return QString::fromStdString(text).contains(filter, Qt::CaseInsensitive);
  };
  std::vector<bool> holds_match(table.size + 1, filter.isEmpty());
  Rows rows;
  for (auto row = static_cast<std::int32_t>(table.size); row-- > 0;) {
    if (row % rows_between_reports == 0) progress(0);
    if (!holds_match[row] && !holds(table.columns[0].text(row)) && !holds(table.full_name(row))) {
      continue;
    }
    holds_match[parents[row]] = true;
    rows.push_back(row);
  }
  std::ranges::reverse(rows);
  return rows;
}

template <typename Key>
void sort_by(const OfRow<Key>& key_of, const Table& table, bool descending, Rows& rows) {
  std::vector<Key> keys(table.size);
  for (const std::int32_t row : rows) {
    if (!table.is_heading(row)) keys[row] = key_of(row);
  }
  std::stable_sort(rows.begin(), rows.end(), [&](std::int32_t a, std::int32_t b) {
    return descending ? keys[b] < keys[a] : keys[a] < keys[b];
  });
}

Rows depth_first(const Table& table, const Order& order, const Rows& sorted, const Rows& parents) {
  std::vector<Rows> children(table.size + 1);
  for (const std::int32_t row : sorted) children[parents[row]].push_back(row);
  Rows rows, due(children.back().rbegin(), children.back().rend());
  while (!due.empty()) {
    const std::int32_t row = rows.emplace_back(due.back());
    due.pop_back();
    if (order.is_folded(table, row)) continue;
    due.insert(due.end(), children[row].rbegin(), children[row].rend());
  }
  return rows;
}

void write_tab_separated(const contrast::Cells& cells, report::Output& out) {
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) out.put('\t');
    if (report::looks_like_formula(cell) || cell.find('"') != std::string::npos) {
      report::write_csv_text(cell, out);
    } else {
      out.write(printable(cell));
    }
  }
  out.line();
}

}  // namespace

Column time_column(std::string title, std::string explanation,
                   const OfRow<std::optional<model::Ns>>& time, int minor) {
  const auto text = [](model::Ns ns) { return ns == 0 ? "0" : duration_text(ns); };
  Column column = figure_column(std::move(title), time, text, minor);
  column.explanation = std::move(explanation);
  return column;
}

Column count_column(std::string title, const OfRow<std::optional<std::int64_t>>& count, int minor) {
  return figure_column(std::move(title), count, count_text, minor);
}

bool Order::is_folded(const Table& table, std::size_t row) const {
  return filter.isEmpty() && table.has_children(row) &&
         table.starts_folded != toggled.contains(table.full_name(row));
}

Rows arranged(const Table& table, const Order& order, const Progress& progress) {
  const Rows parents = parents_of(table);
  Rows rows = matching(table, order.filter, parents, progress);
  if (order.column >= 0 && order.column < std::ssize(table.columns)) {
    const Column& column = table.columns[order.column];
    const OfRow<QString> letters = [&](std::size_t row) {
      return QString::fromStdString(column.text(row)).toCaseFolded();
    };
    if (column.amount) {
      sort_by(column.amount, table, order.descending, rows);
    } else {
      sort_by(letters, table, order.descending, rows);
    }
  }
  return table.depths.empty() ? rows : depth_first(table, order, rows, parents);
}

std::string copied_text(const Table& table, std::span<const std::int32_t> rows, CopyFormat format) {
  const auto cells_of = [&](const auto& text_of) {
    contrast::Cells cells;
    for (const Column& column : table.columns) {
      if (column.text) cells.push_back(text_of(column));
    }
    return cells;
  };
  std::vector<contrast::Cells> lines{cells_of([](const Column& column) { return column.title; })};
  for (const std::int32_t row : rows) {
    lines.push_back(cells_of([&](const Column& column) { return column.text(row); }));
    lines.back()[0].insert(0, std::size_t{2} * std::min(table.depth(row), max_copied_depth), ' ');
  }
  std::string text;
  report::Output out([&](std::string_view part) { text += part; });
  if (format == CopyFormat::markdown) {
    contrast::Page(contrast::Format::markdown, {}, out).table(std::move(lines));
  } else {
    for (const contrast::Cells& line : lines) write_tab_separated(line, out);
  }
  out.flush();
  return text;
}

}  // namespace kernscope::viewer

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "store/sqlite.hpp"

namespace kernscope::store {

std::string insert_sql(std::string_view table, int columns, int rows = 1);

/// Inserts or replaces rows, many to a statement. A statement keeps what was bound to it and most
/// columns seldom change, so it binds only what has.
class Inserter {
  enum class Type : std::uint8_t { null, integer, real, text };
  struct Cell {
    std::int64_t bits = 0;
    Type type = Type::null;
  };

 public:
  class Cells {
   public:
    Cells(Statement& statement, Cell* cells) : statement_(statement), cells_(cells) {}

    void add(std::int64_t integer) { add(integer, Type::integer); }
    void add_real_bits(std::int64_t bits) { add(bits, Type::real); }
    void add_null() { add(0, Type::null); }

    /// It must last until the insertion returns.
    void add_text(std::string_view text) {
      cells_[parameter_++].type = Type::text;
      statement_.bind(parameter_, text);
    }

   private:
    void add(std::int64_t bits, Type type) {
      Cell& cell = cells_[parameter_++];
      if (cell.bits == bits && cell.type == type) return;
      cell = {bits, type};
      bind(statement_, parameter_, bits, type);
    }

    Statement& statement_;
    Cell* cells_;
    int parameter_ = 0;
  };

  Inserter(Database& database, std::string_view table, int columns)
      : database_(database), table_(table), columns_(columns) {}

  /// `describe(item, cells)` adds each column of an item's row.
  template <typename Item>
  void insert(std::span<const Item> items, auto describe) {
    while (!items.empty()) {
      Batch& batch = batch_for(items.size());
      Cells cells(batch.statement, batch.bound.data());
      for (const Item& item : items.first(batch.rows)) describe(item, cells);
      batch.statement.step();
      items = items.subspan(batch.rows);
    }
  }

 private:
  struct Batch {
    std::size_t rows;
    Statement statement;
    std::vector<Cell> bound;
  };

  static void bind(Statement& statement, int parameter, std::int64_t bits, Type type);
  Batch& batch_for(std::size_t rows);

  Database& database_;
  std::string_view table_;
  int columns_;
  std::optional<Batch> many_, one_;  // Made on first use, as most tables are short.
};

}  // namespace kernscope::store

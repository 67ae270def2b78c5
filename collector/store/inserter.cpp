#include "store/inserter.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <bit>

namespace kernscope::store {

std::string insert_sql(std::string_view table, int columns, int rows) {
  std::string row = "(?";
  for (int column = 1; column < columns; ++column) row += ",?";
  std::string sql = fmt::format("REPLACE INTO {} VALUES {})", table, row);
  while (--rows > 0) sql += "," + row + ")";
  return sql;
}

void Inserter::bind(Statement& statement, int parameter, std::int64_t bits, Type type) {
  if (type == Type::integer) {
    sqlite3_bind_int64(statement.handle(), parameter, bits);
  } else if (type == Type::real) {
    sqlite3_bind_double(statement.handle(), parameter, std::bit_cast<double>(bits));
  } else {
    sqlite3_bind_null(statement.handle(), parameter);
  }
}

Inserter::Batch& Inserter::batch_for(std::size_t rows) {
  constexpr int many_cells = 384;  // More gains nothing; one row a statement is 2.5x slower.
  const int many = many_cells / columns_;
  const int count = rows >= static_cast<std::size_t>(many) ? many : 1;
  std::optional<Batch>& batch = count > 1 ? many_ : one_;
  if (!batch) {
    batch.emplace(Batch{static_cast<std::size_t>(count),
                        Statement(database_, insert_sql(table_, columns_, count)),
                        std::vector<Cell>(static_cast<std::size_t>(count) * columns_)});
  }
  return *batch;
}

}  // namespace kernscope::store

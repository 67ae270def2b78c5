#include "report/shape_listings.hpp"

namespace kernscope::report {
namespace {

using analysis::Summary;
using RowSink = Listing::RowSink;

void describe_shape(Fields& fields, const analysis::Shape& shape) {
  constexpr std::string_view names[] = {"grid_x",  "grid_y",  "grid_z",
                                        "block_x", "block_y", "block_z"};
  for (std::size_t axis = 0; axis < std::size(names); ++axis) {
    fields.number(names[axis], unless_zero((axis < 3 ? shape.grid : shape.block)[axis % 3]));
  }
  fields.number("registers", unless_zero(shape.registers));
  fields.number("shared_bytes", known_if(shape.registers > 0, shape.shared_bytes));
  const analysis::Occupancy occupancy = shape.occupancy.value_or(analysis::Occupancy{0, 0, 1});
  fields.real("occupancy", known_if(shape.occupancy.has_value(),
                                    static_cast<double>(occupancy.warps) / occupancy.max_warps));
  fields.number("blocks_per_multiprocessor", unless_zero(occupancy.blocks));
  fields.list("limited_by", occupancy.limits);
}

void describe(Fields& fields, const analysis::ShapeTimes& row, std::string_view name) {
  fields.number("kernel", row.kernel);
  fields.text("short_name", name);
  fields.number("device", row.device);
  describe_shape(fields, row.shape);
  fields.number("min_blocks", unless_zero(row.least_blocks));
  fields.number("max_blocks", unless_zero(row.shape.blocks()));
  describe_timing(fields, row.timing);
}

void describe(Fields& fields, const analysis::Outliers& row, std::string_view name) {
  fields.number("kernel", row.kernel);
  fields.text("short_name", name);
  fields.text("cause", analysis::outlier_cause_names[static_cast<std::size_t>(row.cause)]);
  describe_timing(fields, row.timing);
  fields.number("longest_start_ns", row.longest_start);
  fields.number("max_blocks", unless_zero(row.most_blocks));
  fields.number("usual_blocks", unless_zero(row.usual_blocks));
}

template <typename Item>
Listing listing_of(std::string_view name, std::vector<Item> analysis::KernelShapes::*items) {
  return {name, [](Fields& fields) { describe(fields, Item{}, ""); },
          [items](const Summary& summary, const RowSink& sink) {
            if (!summary.kernel_shapes) return;
            for (const Item& item : *summary.kernel_shapes.*items) {
              sink([&](Fields& fields) {
                describe(fields, item, summary.kernels[item.kernel].short_name);
              });
            }
          }};
}

}  // namespace

namespace listing {
const Listing shapes = listing_of("shapes", &analysis::KernelShapes::shapes);
const Listing outliers = listing_of("outliers", &analysis::KernelShapes::outliers);
}  // namespace listing

void describe_typical_launch(Fields& fields, const analysis::TypicalLaunch& typical) {
  describe_shape(fields, typical.shape);
  fields.number("typical_ns", typical.duration);
  fields.number("launch_skip", typical.skip);
  fields.text("command", typical.command);
}

}  // namespace kernscope::report

#pragma once

#include "analysis/kernels/kernel_shapes.hpp"
#include "report/listings.hpp"

namespace kernscope::report {

namespace listing {
extern const Listing shapes, outliers;
}  // namespace listing

void describe_typical_launch(Fields& fields, const analysis::TypicalLaunch& typical);

}  // namespace kernscope::report

#pragma once

#include "sweep/study.hpp"

namespace kernscope::sweep {

/// Properties of inputs, by what the file calls each input.
using PropertyTable = std::map<std::string, Properties>;

/// A CSV file with a row for each input. One column names the inputs, and each column of numbers is
/// a property. Fails if no row is for one of these inputs.
PropertyTable read_properties(const std::string& path, const Words& inputs);

/// The row that has the input's path, its file name, or that without endings. Null if none has.
const Properties* properties_of(const PropertyTable& table, const std::string& input);

/// As a property is named in results: "Average Degree" is `average_degree`.
std::string property_name(std::string_view title);

}  // namespace kernscope::sweep

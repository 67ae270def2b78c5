// Lays out text in terminal cells, of which a letter takes 0, 1 or 2. All text given to these
// functions has been through `printable`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kernscope::report {

using Lines = std::vector<std::string>;

int width_of(std::string_view text);

std::string padded_left(std::string_view text, int width);
std::string padded_right(std::string_view text, int width);

/// With ".." in place of its middle, if it is too wide.
std::string clipped(std::string_view text, int width);

/// With ".." in place of its end.
std::string clipped_at_end(std::string_view text, int width);

/// The names clipped to the width, and all different. A template loses the end of its own name
/// before any of its arguments.
std::vector<std::string> fitted_names(std::span<const std::string> names, int width);

/// Lines of at most this width, broken at spaces where there are any.
Lines wrapped(std::string_view text, int width);

/// The same, but a number stays on one line with its unit.
Lines wrapped_sentences(std::string text, int width);

}  // namespace kernscope::report

// What `kernscope compare` and `kernscope sweep` print, to look at. The caller owns the widgets.
#pragma once

#include <memory>

class QWidget;

namespace kernscope::compare {
struct Comparison;
}
namespace kernscope::sweep {
struct Outcome;
}

namespace kernscope::viewer {

class Session;

/// The verdict, its warnings and the table. A click leads both sessions, which outlive the widget,
/// to that phase, kernel or copy.
QWidget* comparison_view(std::shared_ptr<const compare::Comparison> comparison, Session& before,
                         Session& after);

/// Speed-up bars for each input, a scatter against a property of the inputs, and the table.
QWidget* study_view(std::shared_ptr<const sweep::Outcome> outcome);

}  // namespace kernscope::viewer

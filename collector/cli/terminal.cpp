#include "cli/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace kernscope::cli {
namespace {

using namespace std::chrono_literals;

bool takes_escapes(int descriptor) {
  return isatty(descriptor) != 0 && variable("TERM") != "dumb";
}

// If standard error fails, there is nowhere left to say so.
void write_to_standard_error(std::string_view text) {
  try {
    report::descriptor_sink(STDERR_FILENO, "standard error")(text);
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace

report::Screen screen_of(int descriptor) {
  report::Screen screen{.is_terminal = isatty(descriptor) != 0};
  screen.colour = takes_escapes(descriptor) && variable("NO_COLOR").empty();
  winsize size{};
  if (screen.is_terminal && ioctl(descriptor, TIOCGWINSZ, &size) == 0) {
    screen.columns = std::max<int>(screen.columns, size.ws_col);
  }
  return screen;
}

void say(std::string_view text) {
  write_to_standard_error("kernscope: " + printable(text) + '\n');
}

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      wanted_(takes_escapes(STDERR_FILENO)),
      due_(std::chrono::steady_clock::now() + 300ms) {}

Progress ProgressBar::part() {
  if (!wanted_) return no_progress;
  return [this](double share) { draw(share); };
}

ProgressBar::~ProgressBar() {
  if (drawn_) write_to_standard_error("\r\x1b[K");
}

void ProgressBar::draw(double share) {
  constexpr int width = 30;
  const auto now = std::chrono::steady_clock::now();
  if (now < due_) return;
  due_ = now + 100ms;
  drawn_ = true;
  share = std::clamp(share, 0.0, 1.0);
  const std::string done(static_cast<std::size_t>(share * width), '#');
  write_to_standard_error(fmt::format("\r{} [{:<{}}] {:3.0f}%", label_, done, width, 100 * share));
}

}  // namespace kernscope::cli

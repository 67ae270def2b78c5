#include "cli/view_command.hpp"

#include <unistd.h>

#include <filesystem>

#include "cli/files.hpp"
#include "record/program.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace kernscope::cli {
namespace {

constexpr auto viewer_name = "kernscope-view";

bool is_picture_size(std::string_view text) {
  const auto fits = [](std::string_view side) {
    const int pixels = number_in<int>(side).value_or(0);
    return pixels >= 640 && pixels <= 8192;
  };
  const std::size_t cross = text.find('x');
  return cross != text.npos && fits(text.substr(0, cross)) && fits(text.substr(cross + 1));
}

std::string viewer_path() {
  const std::string beside =
      std::filesystem::path(record::own_path()).replace_filename(viewer_name);
  for (const std::string& word : {beside, std::string(viewer_name)}) {
    if (std::string path = find_program(word); !path.empty() && access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  fail(
      "this installation has no viewer. Unpack kernscope's tarball, which has it, and put its bin "
      "folder on the PATH; or build kernscope with Qt 6 (qt6-base-dev and qt6-svg-dev). For "
      "Perfetto there is `kernscope export`");
}

}  // namespace

void describe_view(OptionSet& options, ViewArguments& arguments) {
  const auto pass_on = [&](const OptionName& option,
                           const std::function<void(const std::string&)>& check = {}) {
    options.value(option, [&arguments, check, name = option.name](const std::string& text) {
      if (text.empty()) misuse("{}: the value is empty", name);
      if (check) check(text);
      arguments.options.push_back(name + '=' + text);
    });
  };
  options.list({"FILE", "FILE...", ""}, arguments.files);
  options.flag("--merge", "Show two files as one run, not side by side", arguments.merges);
  pass_on({"--phase", "NAME", "What a comparison's verdict is about"});
  pass_on({"--properties", "FILE", "A CSV file of the properties of a study's inputs"});
  options.choice("--theme", "(default: the last used, or the desktop's)", {"light", "dark"},
                 [&](std::size_t choice) {
                   arguments.options.emplace_back(choice == 0 ? "--theme=light" : "--theme=dark");
                 });
  pass_on({"--size", "WIDTHxHEIGHT", "Of the window (default: 1600x960)"},
          [](const std::string& text) {
            if (is_picture_size(text)) return;
            misuse("--size takes pixels from 640 to 8192, as in 1920x1080, not \"{}\"", text);
          });
  pass_on({"--screenshot", "OUT", "Write a .png or .svg, with no display, and end"},
          [&](const std::string& text) { arguments.screenshot = text; });
  const auto pick = [&](const std::string& /*text*/) { arguments.picks_a_picture = true; };
  pass_on({"--finding", "NUMBER", "In the screenshot, zoom to this finding"}, pick);
  pass_on({"--tab", "NAME", "In the screenshot, show this tab"}, pick);
  options.flag("-f,--force", "Replace a screenshot that exists", arguments.replaces);
}

int run_view(const ViewArguments& arguments) {
  if (arguments.screenshot.empty()) {
    if (arguments.picks_a_picture) misuse("--finding and --tab go with --screenshot");
  } else {
    if (arguments.files.empty()) misuse("name the file to take a screenshot of");
    refuse_to_replace(arguments.files, arguments.screenshot);
    if (!arguments.screenshot.ends_with(".png") && !arguments.screenshot.ends_with(".svg")) {
      misuse("--screenshot takes a name that ends in .png or .svg, not \"{}\"",
             arguments.screenshot);
    }
    // This fails now for what would fail only after the analysis.
    const OutputFile trial(arguments.screenshot,
                           arguments.replaces ? Overwrite::yes : Overwrite::no);
  }
  std::vector<std::string> words{viewer_path()};
  words.insert(words.end(), arguments.options.begin(), arguments.options.end());
  if (arguments.merges) words.emplace_back("--merge");
  words.emplace_back("--");
  words.insert(words.end(), arguments.files.begin(), arguments.files.end());
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execv(pointers.front(), pointers.data());
  fail_with_errno("cannot start " + words.front());
}

}  // namespace kernscope::cli

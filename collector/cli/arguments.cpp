// The only file that includes CLI11, which is slow to compile.
#include "cli/arguments.hpp"

#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <span>

#include "cli/completion.hpp"
#include "cli/help.hpp"
#include "cli/record_arguments.hpp"
#include "cli/report_arguments.hpp"

namespace kernscope::cli {
namespace {

using Words = std::vector<std::string>;
using Units = std::map<std::string, double>;

constexpr std::string_view commands[] = {"record", "report",  "view",  "import",
                                         "export", "compare", "sweep", "doctor"};
constexpr std::string_view recording_endings[] = {".kscope", ".json", ".gz",      ".sqlite",
                                                  ".nvprof", ".nvvp", ".nsys-rep"};

const Words shells{"bash", "zsh", "fish"};

struct PrintInstead {
  std::string text;
};

bool is_among(std::span<const std::string_view> names, std::string_view word) {
  return std::find(names.begin(), names.end(), word) != names.end();
}

class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() { column_width(33); }

  // The description of each command holds its usage, and that explains the operands.
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "";
  }
  std::string make_positionals(const CLI::App* /*app*/) const override { return ""; }
};

class Parser final : private OptionSet {
 public:
  Parser() {
    app_.formatter(std::make_shared<HelpFormatter>());
    app_.set_help_flag("-h,--help", "Print this help");
  }

  Arguments parse(Words words) {
    const std::string first = words.empty() ? "" : words.front();
    const bool named = describe_command(first);
    if (named) words.erase(words.begin());
    const bool recording = arguments_.command == Command::record;
    try {
      app_.parse(Words(words.rbegin(), words.rend()));
    } catch (const CLI::CallForHelp&) {
      return {.text = CLI::detail::find_and_replace(app_.help(), "\n\n\n", "\n\n")};
    } catch (const CLI::CallForVersion& version) {
      return {.text = version.what() + std::string("\n")};
    } catch (const PrintInstead& request) {
      return {.text = request.text};
    } catch (const CLI::ParseError& error) {
      if (first == "collect") misuse("not recording: KERNSCOPE_OPTIONS: {}", error.what());
      misuse("{} (see kernscope {}--help)", error.what(), recording ? "" : first + ' ');
    }
    arguments_.record.output = arguments_.output;
    arguments_.record.keeps_standard_output = !arguments_.log_file.empty();
    arguments_.record.overwrite = arguments_.overwrite();
    if (arguments_.record.sync_depth > 0 && arguments_.record.api_mode == spool::ApiMode::records) {
      misuse("--sync-phases does not work with --api-mode records");
    }
    if (recording) take_program(named);
    if (arguments_.command == Command::compare) settle_compare(arguments_.contrast);
    if (arguments_.command == Command::sweep) settle_sweep(arguments_.contrast);
    if (arguments_.command == Command::export_file && arguments_.operands.size() > 1) {
      misuse("export takes one file; merge several with `kernscope import` first");
    }
    return std::move(arguments_);
  }

  Grammar grammar_of(const std::string& command) {
    describe_command(command);
    Grammar grammar{command, app_.get_description()};
    if (arguments_.command == Command::record) grammar.operands = "PROGRAM";
    for (const CLI::Option* option : app_.get_options()) {
      if (option->get_positional()) grammar.operands = option->get_name();
      const std::string shown_as =
          option->get_items_expected_max() > 0 ? option->get_option_text() : "";
      for (const std::string& name : option->get_snames()) {
        grammar.options.push_back({"-" + name, shown_as, option->get_description()});
      }
      for (const std::string& name : option->get_lnames()) {
        grammar.options.push_back({"--" + name, shown_as, option->get_description()});
      }
    }
    return grammar;
  }

 private:
  // Returns whether the word is the name of a command.
  bool describe_command(const std::string& word) {
    if (word == "report") {
      describe(Command::report, help::report, help::report_examples);
      add_files();
      describe_report(*this, arguments_);
      add_force();
    } else if (word == "view") {
      describe(Command::view, help::view, help::view_examples);
      describe_view(*this, arguments_.view);
    } else if (word == "import") {
      describe(Command::import_files, help::import_files, help::import_examples);
      add_files();
      add_output("The .kscope file to write")->required();
    } else if (word == "export") {
      describe(Command::export_file, help::export_file, help::export_examples);
      add_files();
      add_output("Gzipped if it ends in .gz; - is standard output")->required();
    } else if (word == "compare") {
      describe(Command::compare, help::compare, help::compare_examples);
      describe_compare(*this, arguments_.contrast);
    } else if (word == "sweep") {
      describe(Command::sweep, help::sweep, help::sweep_examples);
      describe_sweep(*this, arguments_.contrast);
    } else if (word == "doctor") {
      describe(Command::doctor, help::doctor, "");
      describe_cupti(*this, arguments_.record);
    } else if (word == "collect" || word == "collect-cells") {
      describe_recording_options();
      arguments_.command = word == "collect-cells" ? Command::cells : Command::collect;
      app_.add_option("PID", arguments_.pid)->required();
    } else if (word == "probe") {
      arguments_.command = Command::probe;
    } else {
      describe_record();
      return word == "record";
    }
    return true;
  }

  void describe(Command command, const char* description, const char* examples) {
    arguments_.command = command;
    app_.description(description)->footer(examples);
  }

  void describe_record() {
    describe(Command::record, help::record, help::record_examples);
    app_.prefix_command();
    app_.set_version_flag("--version", "kernscope " KERNSCOPE_VERSION, "Print the version");
    add_choice("--completion", "Print the script that completes in that shell", shells,
               [](std::size_t at) { throw PrintInstead{completion_script(shells[at])}; });
    describe_recording_options();
    group("Report");
    app_.add_flag("-q,--quiet", arguments_.quiet, "Print no report");
    describe_report(*this, arguments_);
  }

  void describe_recording_options() {
    add_output(
        "The recording; %p is the pid, %h the host and\n%q{VAR} a variable (default: "
        "PROGRAM.kscope)");
    describe_capture(*this, arguments_.record);
  }

  CLI::Option* add_files() { return app_.add_option("FILE", arguments_.operands)->required(); }

  void add_force() { app_.add_flag("-f,--force", arguments_.force, "Replace files that exist"); }

  CLI::Option* add_output(const std::string& description) {
    CLI::Option* option = add_text("-o,--output", "FILE", description, arguments_.output);
    add_force();
    return option;
  }

  static Units size_units() {
    Units units{{"", 1}, {"b", 1}};
    double decimal = 1, binary = 1;
    for (const std::string prefix : {"k", "m", "g", "t"}) {
      units[prefix] = units[prefix + "b"] = decimal *= 1000;
      units[prefix + "ib"] = binary *= 1024;
    }
    return units;
  }

  CLI::Option* add_value(const std::string& name, const std::string& shown_as,
                         const std::string& description,
                         const std::function<void(const std::string&)>& take) {
    return app_.add_option_function<std::string>(name, take, description)
        ->option_text(shown_as)
        ->take_last();
  }

  CLI::Option* add_text(const std::string& name, const std::string& shown_as,
                        const std::string& description, std::string& target) {
    return add_value(name, shown_as, description, [name, &target](const std::string& text) {
      if (text.empty()) throw CLI::ValidationError(name, "the value is empty");
      target = text;
    });
  }

  CLI::Option* add_choice(const std::string& name, const std::string& description,
                          const Words& choices, const std::function<void(std::size_t)>& take) {
    const std::string all = CLI::detail::join(choices, "|");
    return add_value(name, all, description, [=](const std::string& text) {
      const auto choice = std::find(choices.begin(), choices.end(), text);
      if (choice == choices.end()) misuse("{} takes {}, not \"{}\"", name, all, text);
      take(choice - choices.begin());
    });
  }

  void add_amount(const std::string& name, const std::string& shown_as,
                  const std::string& description, const Units& units, const char* examples,
                  double least, double most, const std::function<void(double)>& take) {
    add_value(name, shown_as, description, [=](const std::string& text) {
      double amount = 0;
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
      const auto unit = units.find(CLI::detail::to_lower(end));
      if (unit != units.end()) amount *= unit->second;
      if (error != std::errc() || unit == units.end() || !(amount >= least && amount <= most)) {
        misuse("{} takes {}{}, not \"{}\"", name, least > 0 ? "more than 0 " : "", examples, text);
      }
      take(amount);
    });
  }

  void add_time(const OptionName& option, double least, double& target) {
    const Units times{{"", 1},   {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
                      {"m", 60}, {"min", 60},  {"h", 3600}};
    add_amount(option.name, option.shown_as, option.description, times,
               "seconds, or a time such as 500ms or 2min", least, 1e9,
               [&target](double seconds) { target = seconds; });
  }

  void flag(const std::string& name, const std::string& description, bool& target) override {
    app_.add_flag(name, target, description);
  }
  void action(const std::string& name, const std::string& description,
              const std::function<void()>& act) override {
    app_.add_flag_callback(name, act, description);
  }
  void value(const OptionName& option,
             const std::function<void(const std::string&)>& take) override {
    add_value(option.name, option.shown_as, option.description, take)->trigger_on_parse();
  }
  void text(const OptionName& option, std::string& target) override {
    add_text(option.name, option.shown_as, option.description, target);
  }
  void list(const OptionName& option, Words& target) override {
    CLI::Option* added =
        app_.add_option(option.name, target, option.description)->option_text(option.shown_as);
    // A list with no limit would have a name such as [a,b] taken apart.
    if (option.name.starts_with('-')) added->expected(1, 1'000'000)->allow_extra_args(false);
  }
  void seconds(const OptionName& option, double& target) override { add_time(option, 0, target); }
  void duration(const OptionName& option, double& target) override {
    add_time(option, 1e-9, target);
  }
  void size(const OptionName& option, std::int64_t& target) override {
    add_amount(option.name, option.shown_as, option.description, size_units(),
               "bytes, or a size such as 500M or 2GiB", 1, 1e18,
               [&target](double bytes) { target = std::llround(bytes); });
  }
  void choice(const std::string& name, const std::string& description, const Words& choices,
              const std::function<void(std::size_t)>& take) override {
    add_choice(name, description, choices, take);
  }

  void group(const std::string& title) override { app_.option_defaults()->group(title); }
  void exclude(const std::string& flag_name, const std::string& other) override {
    app_.get_option(flag_name)->excludes(other)->option_text(" ");
  }

  // CLI11 leaves alone the first word that is no option, and all that follow it.
  void take_program(bool after_record) {
    Words& command = arguments_.operands = app_.remaining();
    const bool after_dashes = !command.empty() && command.front() == "--";
    if (after_dashes) command.erase(command.begin());
    if (command.empty()) misuse("name the program to run (see kernscope --help)");
    const std::string& program = command.front();
    if (after_dashes) return;
    if (program.starts_with('-')) misuse("unknown option {} (see kernscope --help)", program);
    if (!after_record) refuse_if_no_program(program);
  }

  static void refuse_if_no_program(const std::string& word) {
    if (is_among(commands, word)) {
      misuse("the command comes before its options: kernscope {} [OPTIONS] ...", word);
    }
    for (const std::string_view ending : recording_endings) {
      if (!word.ends_with(ending) || (ending != ".kscope" && access(word.c_str(), X_OK) == 0))
        continue;
      misuse("that is a recording, not a program; try: kernscope report {}", word);
    }
  }

  CLI::App app_{"", "kernscope"};
  Arguments arguments_;
};

// Under bare LD_PRELOAD there is no command line, so the options come from the environment.
void add_preload_options(Words& words) {
  if (const char* options = std::getenv("KERNSCOPE_OPTIONS")) {
    for (std::string& word : CLI::detail::split_up(options)) words.push_back(std::move(word));
  }
  if (const char* output = std::getenv("KERNSCOPE_OUTPUT"); output != nullptr && *output != '\0') {
    words.push_back(std::string("--output=") + output);
  }
}

}  // namespace

Arguments parse_arguments(std::vector<std::string> words) {
  if (words.empty()) words = {"--help"};
  if (words.front() == "help") {
    words = words.size() > 1 && is_among(commands, words[1]) ? Words{words[1], "--help"}
                                                             : Words{"--help"};
  }
  if (words.front() == "--complete") {
    std::vector<Grammar> grammars;
    for (const auto command : commands)
      grammars.push_back(Parser().grammar_of(std::string(command)));
    return {.text = complete({words.begin() + 1, words.end()}, grammars)};
  }
  if (words.front() == "collect") add_preload_options(words);
  return Parser().parse(std::move(words));
}

}  // namespace kernscope::cli

#include "sweep/study_folder.hpp"

#include <fcntl.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <simdjson.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "support/error.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace kernscope::sweep {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_prefix = ".draft-";

void fields(Plan& plan, auto&& field) {
  field("variants", plan.variants), field("commands", plan.commands), field("inputs", plan.inputs);
  field("phase", plan.phase);
  field("checks_answers", plan.checks_answers), field("answer_text", plan.answer_text);
}

void fields(Result& run, auto&& field) {
  field("input", run.input), field("variant", run.variant), field("repeat", run.repeat);
  field("failure", run.failure), field("time_ns", run.time_ns), field("gpu", run.gpu);
  field("simulated", run.simulated), field("properties", run.properties);
  field("answer", run.answer), field("fingerprint", run.fingerprint);
}

struct JsonWriter {
  void operator()(const char* name, const auto& value) { json.Key(name), write(value); }

  void write(bool truth) { json.Bool(truth); }
  void write(std::int64_t number) { json.Int64(number); }
  void write(std::size_t number) { json.Uint64(number); }
  void write(const std::string& text) { json.String(valid_utf8(text).c_str()); }
  void write(const Words& words) {
    json.StartArray();
    for (const std::string& word : words) write(word);
    json.EndArray();
  }
  void write(const Properties& properties) {
    json.StartObject();
    for (const auto& [name, value] : properties) write(name), json.Double(value);
    json.EndObject();
  }

  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> json{buffer};
};

std::string as_json(auto record) {
  JsonWriter writer;
  writer.json.StartObject();
  fields(record, writer);
  writer.json.EndObject();
  return writer.buffer.GetString() + std::string("\n");
}

using Element = simdjson::dom::element;

template <typename Number>
void read_value(Element json, Number& number) {
  number = json.get<Number>().value();
}
void read_value(Element json, std::string& text) {
  text = std::string_view(json);
}
void read_value(Element json, Words& words) {
  for (const Element item : simdjson::dom::array(json)) read_value(item, words.emplace_back());
}
void read_value(Element json, Properties& properties) {
  for (const auto item : simdjson::dom::object(json)) properties.emplace(item.key, item.value);
}

template <typename Record>
Record from_json(const std::string& text, const std::string& path) {
  try {
    simdjson::dom::parser parser;
    const Element json = parser.parse(text);
    Record record;
    fields(record, [&](const char* name, auto& member) { read_value(json[name].value(), member); });
    return record;
  } catch (const simdjson::simdjson_error&) {
    fail("{}: the file is damaged or cannot be read", path);
  }
}

// A link fails if the name is taken, and never shows half a file, also on a network file system.
void publish(const fs::path& path, const std::string& text) {
  const fs::path draft =
      path.parent_path() / fmt::format("{}{:08x}", draft_prefix, std::random_device()());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) fail_with_errno(path.string() + ": cannot create the file");
  write_at(file, text.data(), text.size(), 0);
  if (fsync(file.get()) != 0) fail_with_errno(path.string() + ": cannot write");
  // Some file systems have no links.
  if (link(draft.c_str(), path.c_str()) != 0 && errno != EEXIST) fs::rename(draft, path);
  unlink(draft.c_str());
  fsync(Descriptor(open(path.parent_path().c_str(), O_RDONLY | O_CLOEXEC)).get());
}

void check_same(const Plan& kept, const Plan& asked, const std::string& folder) {
  const auto check = [&](bool same, std::string_view what) {
    if (!same) fail("{}: this study has {}; choose another folder with -o", folder, what);
  };
  check(kept.variants == asked.variants && kept.commands == asked.commands, "other variants");
  check(kept.inputs == asked.inputs, "other inputs");
  check(kept.phase == asked.phase, "another --phase");
  check(kept.checks_answers == asked.checks_answers && kept.answer_text == asked.answer_text,
        "another check of answers");
}

std::vector<Result> read_results(const fs::path& runs, const Plan& plan) {
  std::vector<fs::path> folders;
  if (fs::exists(runs)) folders.assign(fs::directory_iterator(runs), {});
  std::ranges::sort(folders);
  std::map<std::tuple<std::size_t, std::size_t, std::size_t>, Result> latest;
  for (const fs::path& folder : folders) {
    const std::string path = folder / "result.json";
    if (!fs::exists(path)) continue;
    auto result = from_json<Result>(read_small_file(path), path);
    if (result.input >= plan.inputs.size() || result.variant >= plan.variants.size() ||
        (result.failure.empty() && result.time_ns <= 0)) {
      fail("{}: this is no result of this study", path);
    }
    result.folder = folder;
    const auto [entry, added] = latest.try_emplace({result.input, result.variant, result.repeat});
    if (added || !entry->second.failure.empty()) entry->second = std::move(result);
  }
  std::vector<Result> results;
  results.reserve(latest.size());
  for (auto& [run, result] : latest) results.push_back(std::move(result));
  return results;
}

}  // namespace

Study read_study(const std::string& folder) {
  const std::string path = fs::path(folder) / "study.json";
  if (!fs::exists(path)) fail("{}: this is no study, as it has no study.json", folder);
  const auto plan = from_json<Plan>(read_small_file(path), path);
  if (plan.variants.empty()) fail("{}: the file is damaged", path);
  return {folder, plan, read_results(fs::path(folder) / "runs", plan)};
}

Study open_study(const std::string& folder, const Plan& plan) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("{}: cannot create the folder: {}", folder, error.message());
  const bool is_new = std::all_of(fs::directory_iterator(folder), {}, [](const auto& entry) {
    return entry.path().filename().string().starts_with(draft_prefix);
  });
  const fs::path path = fs::path(folder) / "study.json";
  if (is_new) publish(path, as_json(plan));
  if (!fs::exists(path)) fail("{}: the folder holds other files; choose another with -o", folder);
  Study study = read_study(folder);
  check_same(study.plan, from_json<Plan>(as_json(plan), path), folder);
  return study;
}

std::string claim_run_folder(const std::string& study, const Result& run) {
  const fs::path runs = fs::path(study) / "runs";
  fs::create_directories(runs);
  const std::string name =
      fmt::format("input{}-variant{}-repeat{}", run.input + 1, run.variant + 1, run.repeat + 1);
  fs::path folder = runs / name;
  for (int attempt = 2; !fs::create_directory(folder); ++attempt) {
    folder = runs / fmt::format("{}.attempt{:03}", name, attempt);
  }
  return folder;
}

void save_result(const Result& result) {
  publish(fs::path(result.folder) / "result.json", as_json(result));
}

}  // namespace kernscope::sweep

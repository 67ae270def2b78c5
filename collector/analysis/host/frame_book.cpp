#include "analysis/host/frame_book.hpp"

#include "spool/python_layout.hpp"
#include "support/scattered.hpp"
#include "support/text.hpp"

namespace kernscope::analysis {
namespace {

using model::Activity;

// Kineto gives a file's path from its package on, which hides whether it is installed.
bool is_users_file(std::string_view file) {
  constexpr std::string_view libraries[] = {"torch/",
                                            "torch_geometric/",
                                            "torchvision/",
                                            "dgl/",
                                            "numpy/",
                                            "triton/",
                                            "PIL/",
                                            "tqdm/",
                                            "multiprocessing/",
                                            "concurrent/",
                                            "logging/",
                                            "collections/",
                                            "importlib/",
                                            "json/",
                                            "re/",
                                            "threading.py",
                                            "queue.py",
                                            "selectors.py",
                                            "subprocess.py",
                                            "typing.py",
                                            "enum.py",
                                            "dataclasses.py",
                                            "inspect.py",
                                            "contextlib.py",
                                            "functools.py",
                                            "copy.py",
                                            "pickle.py",
                                            "random.py",
                                            "runpy.py",
                                            "<string>"};
  return spool::is_users_script(file) && !spool::starts_with_any(file, libraries);
}

// "train.py(41): load", where the line is the function's first. Others have only a name.
HostCode::Frame python_frame(std::string_view name) {
  const std::size_t close = name.rfind("): "), open = name.rfind('(', close);
  const auto line = close != std::string_view::npos && open != std::string_view::npos
                        ? number_in<std::int32_t>(name.substr(open + 1, close - open - 1))
                        : std::nullopt;
  if (!line) return {std::string(name)};
  const std::string_view file = name.substr(0, open);
  return {std::string(name.substr(close + 3)), std::string(file), *line, 0, is_users_file(file)};
}

// "<built-in function sleep>", "<built-in method acquire of _thread.lock object>".
Activity activity_of_built_in(std::string_view name) {
  constexpr std::string_view of_tensors[] = {" of Tensor ", " of type ", " of PyCapsule "};
  if (name == "Python GC" || name == "<built-in function collect>") return Activity::gc;
  if (!name.starts_with("<built-in ") || spool::contains_any(name, of_tensors)) {
    return Activity::unspecified;
  }
  name.remove_prefix(name.find(' ', name.find(' ') + 1) + 1);
  return model::wait_in(name.substr(0, name.find_first_of(" >")));
}

}  // namespace

FrameId FrameBook::add(HostCode::Frame frame) {
  frames_.push_back(std::move(frame));
  return static_cast<FrameId>(frames_.size() - 1);
}

FrameId FrameBook::of_sample(const model::Event& sample) {
  if (sample.value <= 0 || sample.value >= std::ssize(catalog_.sites)) return 0;
  by_site_.resize(catalog_.sites.size());
  std::vector<model::SiteId> missing;
  for (auto id = static_cast<model::SiteId>(sample.value); id != 0 && by_site_[id] == 0;
       id = catalog_.sites[id].caller) {
    missing.push_back(id);
  }
  for (; !missing.empty(); missing.pop_back()) {
    const model::Site& site = catalog_.sites[missing.back()];
    by_site_[missing.back()] =
        add({catalog_.strings[site.function], catalog_.strings[site.file], site.line,
             by_site_[site.caller], site.ordinal != model::library_frame});
  }
  return by_site_[sample.value];
}

FrameId FrameBook::of_framework(model::LabelId id, FrameId caller) {
  const std::uint64_t key = scattered(static_cast<std::uint64_t>(caller) << 32 | id);
  if (const auto known = by_caller_and_label_.find(key); known != by_caller_and_label_.end()) {
    return known->second;
  }
  const model::Label& label = catalog_.labels[id];
  const std::string& name = catalog_.strings[label.name];
  const bool is_operator = label.kind == model::Kind::framework_op;
  // One that holds a whole iteration says nothing.
  if (is_operator && name.starts_with("ProfilerStep")) return caller;
  HostCode::Frame frame = is_operator ? HostCode::Frame{name} : python_frame(name);
  if ((label.flags & model::flag::numbered) != 0) frame.function += '*';
  frame.caller = caller;
  frame.is_operator = is_operator;
  return by_caller_and_label_[key] = add(std::move(frame));
}

Activity FrameBook::activity_of(FrameId stack) {
  constexpr std::size_t max_depth = 256;
  if (const auto known = activities_.find(stack); known != activities_.end()) return known->second;
  std::vector<model::FrameName> inside;
  for (FrameId id = stack; id != 0 && !frames_[id].is_users && inside.size() < max_depth;
       id = frames_[id].caller) {
    inside.push_back({frames_[id].file, frames_[id].function});
  }
  return activities_[stack] = model::refined(activity_of_built_in(frames_[stack].function), inside);
}

}  // namespace kernscope::analysis

// Lets a command declare its options without including CLI11.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/error.hpp"

namespace kernscope::cli {

/// The command line makes no sense.
struct UsageError : Error {
  using Error::Error;
};

template <typename... Args>
[[noreturn]] void misuse(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(fmt::format(format, std::forward<Args>(args)...));
}

struct OptionName {
  std::string name, shown_as, description;
};

class OptionSet {
 public:
  virtual ~OptionSet() = default;

  virtual void flag(const std::string& name, const std::string& description, bool& target) = 0;
  virtual void action(const std::string& name, const std::string& description,
                      const std::function<void()>& act) = 0;

  /// `take` is called each time that the option is given.
  virtual void value(const OptionName& option,
                     const std::function<void(const std::string&)>& take) = 0;
  virtual void text(const OptionName& option, std::string& target) = 0;
  virtual void list(const OptionName& option, std::vector<std::string>& target) = 0;
  virtual void seconds(const OptionName& option, double& target) = 0;
  virtual void duration(const OptionName& option, double& target) = 0;  // Seconds, and not 0.
  virtual void size(const OptionName& option, std::int64_t& target) = 0;
  virtual void choice(const std::string& name, const std::string& description,
                      const std::vector<std::string>& choices,
                      const std::function<void(std::size_t)>& take) = 0;

  /// The help lists the options that follow under this title.
  virtual void group(const std::string& title) = 0;
  virtual void exclude(const std::string& flag_name, const std::string& other) = 0;
};

}  // namespace kernscope::cli

// Libraries pass the real work to a general kernel as a functor, wrapped in adapters and set among
// data types, iterators and tuning policies. The functors are what is left without those.
#include "analysis/kernel_essence.hpp"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "analysis/cxx_name.hpp"
#include "support/text.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::size_t max_functors = 2;

constexpr std::string_view keywords[] = {"true",     "false",  "void",     "const",
                                         "operator", "lambda", "instance", "decltype"};

constexpr std::string_view scalar_types[] = {"bool", "char",  "signed", "short", "int",
                                             "long", "float", "double", "half",  "complex"};

// In lower case, and found anywhere in a word. What these hold is data or tuning too.
constexpr std::string_view data_holders[] = {
    "_ptr",     "pointer",    "array",    "policy",      "policies",    "traits",
    "param",    "config",     "layout",   "shape",       "constant",    "tilestate",
    "accessor", "tensorinfo", "metadata", "calculator",  "type",        "_tag",
    "float",    "half",       "withcast", "withoutcast", "always_true", "use_default"};

// These say nothing themselves, but may hold a functor, as a transform iterator does.
constexpr std::string_view adapters[] = {"iterator", "tuple", "pair", "wrapper", "wrapped"};

// Kernels that do no more than run their first template argument.
constexpr std::string_view launchers[] = {"kernel", "kernel2", "device_kernel", "_kernel_agent"};

bool is_among(std::span<const std::string_view> list, std::string_view word) {
  return std::find(list.begin(), list.end(), word) != list.end();
}

bool holds_any(std::span<const std::string_view> parts, std::string_view word) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](auto part) { return word.find(part) != std::string_view::npos; });
}

// Vector types such as `float4` and `uint2` are included.
bool is_builtin_type(std::string_view word) {
  word = word.substr(0, word.find_last_not_of("0123456789") + 1);
  return word.starts_with("unsigned") || is_among(scalar_types, word) ||
         (word.starts_with('u') && is_among(scalar_types, word.substr(1)));
}

enum class Role { data, adapter, work };

Role role_of(std::string_view word) {
  if (is_value_or_keyword(word) || is_builtin_type(word)) return Role::data;
  const std::string lower = lower_case(word);
  if (lower.ends_with("traits")) return Role::data;
  const bool plainly_work =
      lower.find("functor") != std::string::npos || lower.find("kernel") != std::string::npos;
  if (plainly_work) return Role::work;
  if (holds_any(adapters, lower) || lower.ends_with("_t")) return Role::adapter;
  return holds_any(data_holders, lower) ? Role::data : Role::work;
}

std::vector<Role> roles_of(const std::vector<Term>& terms) {
  std::unordered_set<std::string_view> elements;  // Types that the kernel has arrays of.
  for (const Term& term : terms) {
    const bool in_pointer = term.parent >= 0 && terms[term.parent].word.ends_with("_ptr");
    if (term.pointed_to || in_pointer) elements.insert(term.word);
  }
  std::vector<Role> roles{Role::work};
  for (const Term& term : std::span(terms).subspan(1)) {
    const bool is_data = roles[term.parent] == Role::data || elements.contains(term.word);
    roles.push_back(is_data ? Role::data : role_of(term.word));
  }
  return roles;
}

// The innermost terms that do work, after the one at `function`.
std::vector<std::string_view> functors_of(const std::vector<Term>& terms,
                                          const std::vector<Role>& roles, std::size_t function) {
  std::vector<bool> wraps_work(terms.size());
  for (std::size_t term = terms.size() - 1; term > 0; --term) {
    if (roles[term] == Role::work || wraps_work[term]) wraps_work[terms[term].parent] = true;
  }
  std::vector<std::string_view> functors;
  for (std::size_t term = function + 1; term < terms.size(); ++term) {
    // Thrust has `__fill::functor` and its like.
    const bool nameless = terms[term].word == "functor" && !terms[term].scope.empty();
    const std::string_view word = nameless ? terms[term].scope : terms[term].word;
    if (roles[term] != Role::work || wraps_work[term] || word == terms[function].word) continue;
    if (!is_among(functors, word)) functors.push_back(word);
    if (functors.size() == max_functors) break;
  }
  return functors;
}

}  // namespace

bool is_value_or_keyword(std::string_view word) {
  const char first = word.front();
  return (first >= '0' && first <= '9') || first == '#' || first == '-' || is_among(keywords, word);
}

std::string Essence::text() const {
  std::string text = function;
  for (const std::string_view& argument : arguments) {
    text.append(&argument == arguments.data() ? "<" : ", ").append(argument);
  }
  if (!arguments.empty()) text += '>';
  return text;
}

Essence essence_of(std::string_view name) {
  const std::vector<Term> terms = terms_of(name);
  if (terms.empty()) return {std::string(name)};
  const Term& kernel = terms.front();
  Essence essence{.function = std::string(kernel.word), .is_template = terms.size() > 1};
  const std::vector<Role> roles = roles_of(terms);
  std::size_t function = 0;
  if (is_among(launchers, lower_case(kernel.word))) {
    if (essence.is_template && roles[1] == Role::work) {
      function = 1;
      essence.function = terms[1].word;
    } else if (!kernel.scope.empty()) {
      essence.function = std::string(kernel.scope).append("::").append(kernel.word);
    }
  }
  essence.arguments = functors_of(terms, roles, function);
  return essence;
}

}  // namespace kernscope::analysis

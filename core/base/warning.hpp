#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace skymodel {

struct Warning {
  bool operator==(const Warning&) const = default;

  /// With "`place`: " in front of its text.
  Warning at(std::string_view place) const { return {code, fmt::format("{}: {}", place, text)}; }

  /// As people see it, with the code by which the manual lists it.
  std::string shown() const { return fmt::format("{} [{}]", text, code); }

  std::string code;  ///< For programs, and never changed.
  std::string text;  ///< For people.
};

using Warnings = std::vector<Warning>;
using Warn = std::function<void(const Warning&)>;

template <typename... Args>
Warning warning(std::string_view code, fmt::format_string<Args...> text, Args&&... args) {
  return {std::string(code), fmt::format(text, std::forward<Args>(args)...)};
}

/// The codes or the texts, as the public interfaces list them.
inline std::vector<std::string> list_of(const Warnings& warnings, std::string Warning::*part) {
  std::vector<std::string> parts;
  parts.reserve(warnings.size());
  for (const Warning& each : warnings) parts.push_back(each.*part);
  return parts;
}

}  // namespace skymodel

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace skymodel::cli {

/// What a command prints, for people and for programs. The JSON keys are public.
struct Report {
  template <typename... Args>
  void line(std::string_view label, fmt::format_string<Args...> format, Args&&... args) {
    text += fmt::format("{:<13}{}\n", label,
                        printable(fmt::format(format, std::forward<Args>(args)...)));
  }

  /// null if there is no value.
  template <typename T>
  void set(const char* key, const std::optional<T>& value) {
    json[key] = value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
  }

  std::string text;
  nlohmann::ordered_json json = nlohmann::ordered_json::object();
};

Report report_operation(const io::Summary& summary, const Arguments& arguments);
Report report_file(const std::filesystem::path& path, const io::ModelOptions& options,
                   Console& console);
Report report_devices();

}  // namespace skymodel::cli

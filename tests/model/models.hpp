#pragma once

#include <initializer_list>
#include <numbers>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "io/sky/model_file.hpp"
#include "tests/support/files.hpp"

namespace skymodel::test {

inline io::ModelFile read_model_file(const std::filesystem::path& path,
                                     const io::ModelOptions& options = {}) {
  return std::move(io::read_model_files({path}, options).front());
}

/// Apart from core/base/units.hpp, so that a slip there shows here.
constexpr double radians(double degrees) {
  return degrees * std::numbers::pi / 180;
}

inline io::ModelFile read_text(std::string_view content, std::string_view name = "model.cc",
                               std::string_view format = {}) {
  const ScratchFolder folder;
  return read_model_file(folder.write(name, content), {.format = std::string(format)});
}

inline std::string refusal_of(std::string_view content, std::string_view name = "model.cc",
                              std::string_view format = {}) {
  return error_from([&] { read_text(content, name, format); });
}

inline testing::AssertionResult says(std::string_view message, std::string_view part) {
  if (message.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "expected [" << part << "] in [" << message << "]";
}

struct Refusal {
  std::string_view content;
  std::string_view cause;
};

inline void expect_refusals(std::string_view name, std::initializer_list<Refusal> refusals) {
  for (const auto& [content, cause] : refusals) {
    EXPECT_TRUE(says(refusal_of(content, name), cause)) << content;
  }
}

/// The text of the one warning that there must be.
inline std::string only_warning(const io::ModelFile& model, std::string_view code) {
  EXPECT_EQ(list_of(model.warnings, &Warning::code), std::vector{std::string(code)});
  return model.warnings.empty() ? "" : model.warnings.front().text;
}

inline double total_flux(const io::ModelFile& model) {
  double total = 0;
  for (const Component& component : model.sky.components) total += component.flux.i;
  return total;
}

inline Direction origin_of(const Component& component) {
  EXPECT_TRUE(component.position.origin.has_value());
  return component.position.origin.value_or(Direction{});
}

}  // namespace skymodel::test

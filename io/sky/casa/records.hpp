#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/visibilities/ms/tables/records.hpp"

// What CASA's component lists and images share.

namespace skymodel::io {

/// Whether a folder is a casacore table that calls itself this, such as "Image".
inline bool is_casa_table(const std::filesystem::path& folder, std::string_view type) {
  std::string line;
  std::getline(std::ifstream(folder / "table.info"), line);
  return line == fmt::format("Type = {}", type);
}

/// Turns casacore's exceptions into Errors.
decltype(auto) with_casacore(const auto& work) try { return work(); } catch (const Error&) {
  throw;
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception& error) {
  fail(cause::damaged, "casacore cannot read it ({}); copy it again", quote(error.what()));
}

/// Empty if there is no such field.
inline std::string text_field(const ms::Record& record, std::string_view name,
                              std::size_t index = 0) {
  const auto found = record.texts.find(name);
  return found != record.texts.end() && index < found->second.size() ? found->second[index] : "";
}

/// Throws unless there are at least so many.
inline std::vector<double> number_field(const ms::Record& record, std::string_view name,
                                        std::size_t least = 1) {
  const auto found = record.numbers.find(name);
  std::vector<double> numbers =
      found == record.numbers.end() ? std::vector<double>() : found->second;
  if (numbers.size() < least)
    fail(cause::damaged, "{} has {} values, and should have {}", name, numbers.size(), least);
  return numbers;
}

}  // namespace skymodel::io

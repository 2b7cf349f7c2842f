#pragma once

#include <optional>
#include <string_view>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io {

/// Both ends are included.
struct IdRange {
  int first, last;
};

/// From "1-4", or "1~4" as CASA has it. Ids may be negative.
std::optional<IdRange> to_id_range(std::string_view text);

/// The fields that FileOptions::field names, in the file's order. Throws if it is ambiguous.
std::vector<const Field*> choose_fields(const std::vector<Field>& all, const std::string& wanted);

/// 1 "3C273"
std::string to_string(const Field& field);

/// The first few of them, with commas between.
std::string to_string(const std::vector<const Field*>& fields);

}  // namespace skymodel::io

#pragma once

#include "io/sky/catalogue/catalogue.hpp"

namespace skymodel::io {

/// The attributes of a VOTable's FIELD.
struct VotableField {
  std::string_view datatype;
  std::string_view arraysize;
  std::string_view null;
};

/// Reads a BINARY stream, or with `has_flags` a BINARY2 one, as Catalogue::read does.
void read_binary_rows(std::string_view base64, bool has_flags,
                      const std::vector<VotableField>& fields, std::span<const WantedColumn> wanted,
                      const Catalogue::TakeRow& take);

}  // namespace skymodel::io

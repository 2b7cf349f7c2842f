#pragma once

#include "io/visibilities/ms/header.hpp"
#include "io/visibilities/ms/parts.hpp"

// What is checked before a column is written.

namespace skymodel::io::ms {

void require_room(const std::filesystem::path& folder, double bytes, std::string_view subject);

/// Throws unless every part can take the result.
void check_destination(const Parts& parts, const Header& header, const Destination& destination);

/// As VisibilityFile::warnings_about().
Warnings destination_warnings(const Parts& parts, const Destination& destination,
                              const std::vector<const Field*>& fields, bool leaves_rows_out);

}  // namespace skymodel::io::ms

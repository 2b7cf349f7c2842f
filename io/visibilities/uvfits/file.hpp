#pragma once

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::uvfits {

/// True for plain FITS whose header announces random groups.
bool is_uvfits(const std::filesystem::path& path);

std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path);

}  // namespace skymodel::io::uvfits

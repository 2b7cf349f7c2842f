#pragma once

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::ms {

std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path, const OpenOptions& options);

}  // namespace skymodel::io::ms

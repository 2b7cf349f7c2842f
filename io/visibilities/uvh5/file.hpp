#pragma once

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::uvh5 {

std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path);

}  // namespace skymodel::io::uvh5

#pragma once

#include "io/visibilities/visibility_file.hpp"

// The formats of visibility files. open_visibility_file() chooses among them.

namespace skymodel::io {

namespace ms {
std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path, const OpenOptions& options);
}

namespace uvfits {
/// True for plain FITS whose header announces random groups.
bool is_uvfits(const std::filesystem::path& path);
std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path, const OpenOptions& options);
}  // namespace uvfits

namespace uvh5 {
std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path, const OpenOptions& options);
}

}  // namespace skymodel::io

#pragma once

#include "io/fits/fits_file.hpp"

namespace skymodel::io {

/// A CASA image, as FITS would describe it.
FitsImage read_casa_image(const std::filesystem::path& folder);

}  // namespace skymodel::io

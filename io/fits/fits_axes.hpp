#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/warning.hpp"
#include "io/fits/fits_file.hpp"
#include "skymodel/observation.hpp"

// The keywords of an image's header that its pixels and its CC tables both depend on.

namespace skymodel::io {

/// CRVAL, which must be in `unit`.
double reference_value(const FitsFile& fits, int axis, std::string_view unit);

/// CRVAL1 and CRVAL2, in their frame.
Direction read_reference_direction(const FitsFile& fits, Warnings& warnings);

/// The Stokes parameter or parallel hand for a value on the STOKES axis. Throws for any other.
Correlation correlation_of(double code);

}  // namespace skymodel::io

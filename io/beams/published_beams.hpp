#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/beams/beam.hpp"

// Beams from fits to real dishes, each of which holds only in its receivers' bands.

namespace skymodel::io {

/// A round one, such as "evla". Null if there is none of that name.
std::unique_ptr<const Beam> fitted_beam(const std::string& name);

/// Without a `band`, it is the one that has the most of the file's channels.
std::unique_ptr<const Beam> meerkat_beam(std::string_view band, const Description& file);

}  // namespace skymodel::io

#pragma once

#include <optional>
#include <string>

#include "io/hdf5/library.hpp"

namespace skymodel::io::hdf5 {

/// Empty if there is no such attribute. Some writers store text as opaque bytes.
std::optional<std::string> text_attribute(hid_t object, const char* name);

/// h5py reads it as str, and not as bytes.
void put_string_attribute(hid_t object, const char* name, const char* text);

}  // namespace skymodel::io::hdf5

#pragma once

#include <set>
#include <string>

#include "io/hdf5/library.hpp"

namespace skymodel::io::hdf5 {

/// Creation properties with a dataset's chunks and compression.
Handle creation_like(hid_t dataset);

void copy_attributes(hid_t from, hid_t to);

/// Copies a whole file but for the objects at `left_out`, such as "Data/visdata". Compressed data
/// are copied as they are stored.
void copy_file(hid_t from, hid_t to, const std::set<std::string>& left_out);

}  // namespace skymodel::io::hdf5

#pragma once

#include <vector>

#include <hdf5.h>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::uvh5 {

inline const std::string field_ids_path = "Header/phase_center_id_array";

/// The phase centres that have rows, in order of id.
std::vector<Field> read_fields(hid_t file, std::size_t rows);

/// Where `id` is in the result of read_fields().
std::size_t index_of_field(const std::vector<Field>& fields, std::int64_t id);

}  // namespace skymodel::io::uvh5

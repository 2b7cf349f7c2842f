#pragma once

#include <hdf5.h>

namespace skymodel::io::hdf5 {

/// pyuvdata compresses flags and weights with LZF by default, and HDF5 does not come with it.
inline constexpr H5Z_filter_t lzf_filter = 32000;

void register_lzf();

/// Names any filter in these creation properties that cannot be loaded, and where to get it.
void require_filters(hid_t creation);

/// Makes properties that were read from one dataset fit to create another.
void reset_filter_parameters(hid_t creation);

}  // namespace skymodel::io::hdf5

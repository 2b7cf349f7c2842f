#pragma once

#include <vector>

#include "io/hdf5/dataset.hpp"

namespace skymodel::io::uvh5 {

/// Rows and channels of a data array, with all of their correlations.
struct Slab {
  std::size_t window = 0;
  std::size_t first_row = 0;
  std::size_t rows = 0;
  std::size_t first_channel = 0;
  std::size_t channels = 0;
};

/// One of the three data arrays, in either rank, moved to and from dense
/// [row][channel][correlation].
class Cube {
 public:
  explicit Cube(hdf5::Dataset dataset) : dataset_(std::move(dataset)) {}

  hdf5::Dataset& dataset() { return dataset_; }

  void read(const Slab& slab, hid_t type, void* to);
  void write(const Slab& slab, hid_t type, const void* from);

 private:
  template <typename Byte>
  void transfer(const Slab& slab, hid_t type, Byte* dense);

  hdf5::Dataset dataset_;
  std::vector<char> pieces_;
};

}  // namespace skymodel::io::uvh5

#pragma once

#include "bindings/python/arrays.hpp"

namespace skymodel::python {

/// What _pieces.packed_parts() returns. It borrows the arrays, and is made with the GIL held.
class PackedModel {
 public:
  explicit PackedModel(nb::handle packed);

  /// This copies the arrays, and needs no GIL.
  SkyModel unpack() const;

 private:
  struct Table {
    Component shared;  ///< What every row has.
    View<const double, 2> rows;
    std::vector<std::string> names;
    std::vector<std::string> patches;
  };
  struct Planes {
    Image geometry;
    std::array<std::vector<View<const float, 1>>, 4> parameters = {};  ///< Each is dense.
  };

  std::vector<Table> tables_;
  std::vector<Planes> images_;
};

/// What _pieces.unpacked_parts() takes.
nb::tuple tables_and_images(SkyModel sky);

}  // namespace skymodel::python

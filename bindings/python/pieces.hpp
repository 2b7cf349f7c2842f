#pragma once

#include "bindings/python/model.hpp"
#include "io/sky/model_file.hpp"

namespace skymodel::python {

/// A list of _pieces.PackedPiece: models, each with what is known of the file that it came from.
/// It borrows the arrays, and is made with the GIL held.
class PackedPieces {
 public:
  explicit PackedPieces(nb::handle pieces);

  bool empty() const { return pieces_.empty(); }

  /// As they would be had they been read. This copies the arrays, and needs no GIL.
  std::vector<io::ModelFile> unpack(const io::ModelOptions& options = {}) const;

 private:
  std::vector<std::pair<PackedModel, io::ModelFile>> pieces_;
};

/// What _pieces.unpacked() takes.
nb::list pieces_of(std::vector<io::ModelFile> files);

}  // namespace skymodel::python

#pragma once

#include "commands/image/framing.hpp"
#include "io/output/pending_file.hpp"

namespace skymodel::pictures {

/// A Stokes I image about a field's phase centre, written a few rows at a time.
class FitsImage {
 public:
  FitsImage(const io::PendingFile& file, const Framing& framing, const io::Selection& selection);

  /// Whole rows, in Jy/beam.
  void add_rows(std::size_t first, std::span<const double> pixels) const;

 private:
  const io::PendingFile& file_;
  std::size_t width_;
  std::size_t data_start_ = 0;
};

}  // namespace skymodel::pictures

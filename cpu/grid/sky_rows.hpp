#pragma once

#include <algorithm>
#include <complex>
#include <functional>

#include "core/methods/grid/point_sky.hpp"
#include "core/sky/image_sky.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// A sky on the grid of a design's FFT, with the phases of one w-plane and every correction.
struct SkyRows {
  /// Gets a row's number and its sky_side(0) cells.
  using Take = std::function<void(std::size_t, const std::complex<double>*)>;

  /// The numbers that a thread needs to work in.
  std::size_t scratch_size;
  /// Gives some rows, whose values don't depend on that range.
  std::function<void(int layer, double w, IndexRange rows, double* scratch, const Take&)> give;
  std::function<bool(int layer)> is_zero = [](int) { return false; };
};

inline bool all_zero(const std::vector<double>& amplitudes) {
  return std::ranges::all_of(amplitudes, [](double each) { return each == 0; });
}

/// `sky` must outlive them, and have a pack of padding.
SkyRows point_rows(const PointSky& sky, const GridDesign& design, const Isa& isa);

/// `sky` must outlive them.
SkyRows gaussian_rows(const GaussianSky& sky, const GridDesign& design, const Isa& isa);
SkyRows pixel_rows(const ImageSky& sky, const GridDesign& design, const Isa& isa);

/// What each pixel of a frame is multiplied by on its way to the FFT. It keeps references.
class PixelFactors {
 public:
  PixelFactors(const Image& image, const PixelFrame& frame, const GridDesign& design,
               const Isa& isa);

  /// Null if that row of the sky has no pixels.
  const PixelSpan* span_of(std::size_t row) const { return spans_[row]; }
  /// The cell of the sky's row that a pixel is.
  std::size_t cell_of(std::size_t x) const { return x - first_x_; }

  /// Room for a row of real numbers.
  std::size_t row_size() const { return (along_x_.size() / pack_size + 2) * pack_size; }

  /// Both arrays start at the row's first pixel. The amplitudes are spoilt.
  void apply(const PixelSpan& row, double w, double* amplitudes, double* values) const;

 private:
  const Image& image_;
  const PixelFrame& frame_;
  Isa isa_;
  std::size_t first_x_;
  std::vector<const PixelSpan*> spans_;
  std::vector<double> along_x_;
  SkyCorrection along_y_;
  SkyCorrection depth_;
};

}  // namespace skymodel::cpu

#include <algorithm>

#include "core/sky/image.hpp"
#include "cpu/grid/sky_rows.hpp"

namespace skymodel::cpu {
namespace {

void evaluate_layer(const ImageSky& sky, int layer, const PixelSpan& row, double* amplitudes) {
  const std::vector<Image::Pixels>& coefficients = sky.coefficients_of(layer);
  const double t = sky.nodes[layer % sky.rank()];
  const std::size_t count = row.last + 1 - row.first;
  const std::size_t start = row.y * sky.image.width + row.first;
  std::copy_n(coefficients.back()->data() + start, count, amplitudes);
  for (std::size_t power = coefficients.size() - 1; power-- > 0;) {
    const float* const pixels = coefficients[power]->data() + start;
    for (std::size_t x = 0; x < count; ++x) amplitudes[x] = amplitudes[x] * t + pixels[x];
  }
}

}  // namespace

SkyRows pixel_rows(const ImageSky& sky, const GridDesign& design, const Isa& isa) {
  const PixelFactors factors(sky.image, sky.frame.value(), design, isa);
  const auto give = [factors, &sky](int layer, double w, IndexRange rows, double* scratch,
                                    const SkyRows::Take& take) {
    double* const amplitudes = scratch;
    double* const cells = scratch + factors.row_size();
    double* const end = cells + 2 * factors.row_size();
    for (std::size_t row = rows.first; row < rows.end(); ++row) {
      if (const PixelSpan* const span = factors.span_of(row)) {
        double* const values = cells + 2 * factors.cell_of(span->first);
        evaluate_layer(sky, layer, *span, amplitudes);
        factors.apply(*span, w, amplitudes, values);
        std::fill(cells, values, 0);
        std::fill(values + 2 * (span->last + 1 - span->first), end, 0);
      } else {
        std::fill(cells, end, 0);
      }
      take(row, reinterpret_cast<const std::complex<double>*>(cells));
    }
  };
  return {3 * factors.row_size(), give};
}

PixelFactors::PixelFactors(const Image& image, const PixelFrame& frame, const GridDesign& design,
                           const Isa& isa)
    : image_(image),
      frame_(frame),
      isa_(isa),
      first_x_(frame.middle[0] - design.sky_half[0]),
      spans_(design.sky_side(1)),
      along_x_(design.pixel_corrections(0)),
      along_y_(design.sky_correction(1)),
      depth_(design.sky_correction(2)) {
  for (const PixelSpan& row : frame.rows) spans_[row.y - frame.rows.front().y] = &row;
}

void PixelFactors::apply(const PixelSpan& row, double w, double* amplitudes, double* values) const {
  const std::size_t count = row.last + 1 - row.first;
  const auto y = static_cast<double>(row.y);
  const double of_row = along_y_(y - static_cast<double>(frame_.middle[1]));
  const double* const of_cell = &along_x_[cell_of(row.first)];
  for (std::size_t x = 0; x < count; ++x) amplitudes[x] *= of_row * of_cell[x];
  const Position start = position_of(image_, static_cast<double>(row.first), y);
  isa_.table->turn_pixels(
      {count, amplitudes, start.l, start.m, image_.step_x[0], image_.step_x[1], frame_.box.tangent,
       w, depth_.scale, depth_.powers.data(), static_cast<int>(depth_.powers.size())},
      values);
}

}  // namespace skymodel::cpu

#include "core/methods/grid/imaging.hpp"

#include <algorithm>

namespace skymodel {

double WeightedRows::weigh(std::size_t row, std::complex<double>* values) const {
  const std::size_t channels = shape_of(block)[1];
  std::fill_n(values, channels, 0);
  double total = 0;
  const auto add_correlation = [&](const auto& data, std::size_t correlation) {
    const double response = responses[correlation];
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const double weight = block.weights ? (*block.weights)(row, channel, correlation) : 1;
      const std::complex<double> sample = data(row, channel, correlation);
      if (!(weight > 0) || !std::isfinite(weight + sample.real() + sample.imag()) ||
          (block.flags && (*block.flags)(row, channel, correlation) != 0)) {
        continue;
      }
      values[channel] += weight * response * (psf ? response : sample);
      total += weight * response * response;
    }
  };
  for (std::size_t correlation = 0; correlation < responses.size(); ++correlation) {
    if (responses[correlation] == 0) continue;
    std::visit([&](const auto& data) { add_correlation(data, correlation); }, block.data);
  }
  return total;
}

GridDesigner imaging_designer(const PixelFrame& frame, std::span<const Channel> channels,
                              double accuracy) {
  // Aliases from beyond the frame add to the error of interpolation, hence the margin.
  ErrorBudget budget;
  budget.error = accuracy;
  budget.sum = 4;
  budget.spread = 1;
  return GridDesigner::make(frame.box, SkyKind::pixels, {}, channels, budget).value();
}

}  // namespace skymodel

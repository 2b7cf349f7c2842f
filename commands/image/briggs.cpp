#include "commands/image/briggs.hpp"

#include <algorithm>

namespace skymodel::commands {

BriggsWeights::BriggsWeights(const Framing& framing, double robust)
    : framing_(framing), robust_(robust), cells_(bytes_for(framing) / sizeof(double)) {}

std::size_t BriggsWeights::bytes_for(const Framing& framing) {
  return sizeof(double) * framing.size * divide_up(framing.size, 2);
}

std::size_t BriggsWeights::cell_of(double u, double v) const {
  const auto size = static_cast<double>(framing_.size);
  const double per_wavelength = (v < 0 ? -1 : 1) * size * framing_.scale;
  const double x = std::clamp(u * per_wavelength + size / 2, 0.0, size - 1);
  const double y = std::min(v * per_wavelength, (size - 1) / 2);
  return static_cast<std::size_t>(y) * framing_.size + static_cast<std::size_t>(x);
}

void BriggsWeights::finish(io::Ranks& ranks) {
  ranks.reduce(std::span(cells_));
  ranks.broadcast(&cells_);
  double total = 0;
  double squares = 0;
  for (const double weight : cells_) {
    total += weight;
    squares += weight * weight;
  }
  // Briggs has 1 / (1 + weight / knee). Scaled like this, it also holds for a knee of zero.
  const double typical = squares / total;
  const double knee = typical * std::pow(std::pow(10, robust_) / 5, 2);
  for (double& cell : cells_) cell = cell > 0 ? (knee + typical) / (knee + cell) : 0;
}

}  // namespace skymodel::commands

#include "engine/solver/cell_sums.hpp"

#include <algorithm>
#include <cmath>

namespace skymodel::solver {

CellSums::CellSums(const Layout& layout, std::size_t baselines)
    : layout_(layout),
      shape_{layout.terms.size() + 1},
      samples_(baselines * layout.pairs.size()),
      matrices_(samples_.size() * shape_.doubles()),
      out_of_range_(baselines) {}

std::size_t CellSums::bytes(const Layout& layout, std::size_t baselines) {
  const Triangle shape = {layout.terms.size() + 1};
  return baselines * layout.pairs.size() * (shape.doubles() * sizeof(double) + sizeof(std::size_t));
}

void CellSums::clear() {
  std::ranges::fill(samples_, 0);
  std::ranges::fill(matrices_, 0);
  std::ranges::fill(out_of_range_, 0);
}

template <typename Real>
void CellSums::add(std::size_t baseline, std::span<const Layout::Input> inputs,
                   const RowSamples<Real>& row, std::vector<double>& scratch) {
  constexpr std::size_t batch = 64;
  const std::size_t half = shape_.padded_order();
  const std::size_t terms = layout_.terms.size();
  const std::size_t planes = layout_.one_plane ? 1 : row.correlations;
  const Layout::Term* const term_list = layout_.terms.data();
  scratch.resize(2 * half * batch);

  for (const Layout::Input& input : inputs) {
    const std::size_t place = baseline * layout_.pairs.size() + input.pair;
    const std::size_t* const plane_list = input.planes.data();
    for (std::size_t first = 0; first < row.channels; first += batch) {
      std::size_t count = 0;
      for (std::size_t channel = first; channel < std::min(first + batch, row.channels);
           ++channel) {
        const std::size_t sample = channel * row.correlations + input.correlation;
        const std::complex<double> datum = row.data[sample];
        const double weight = row.weights[sample];
        const bool finite = std::isfinite(datum.real() + datum.imag() + weight);
        if (!finite || weight <= 0) continue;
        if (row.flags[sample] == out_of_range) out_of_range_[baseline] = 1;
        if (row.flags[sample] != 0) continue;

        const double root = std::sqrt(weight);
        double* const vector = &scratch[2 * half * count++];
        const std::complex<Real>* const models = row.models + channel * planes;
        for (std::size_t term = 0; term < terms; ++term) {
          const std::complex<Real>& model =
              models[term_list[term].direction * row.direction_stride + plane_list[term]];
          vector[term] = root * model.real();
          vector[half + term] = root * model.imag();
        }
        vector[terms] = root * datum.real();
        vector[half + terms] = root * datum.imag();
      }
      if (count == 0) continue;
      samples_[place] += count;
      add_outer_products(shape_, scratch.data(), count, &matrices_[place * shape_.doubles()]);
    }
  }
}

template void CellSums::add(std::size_t, std::span<const Layout::Input>, const RowSamples<float>&,
                            std::vector<double>&);
template void CellSums::add(std::size_t, std::span<const Layout::Input>, const RowSamples<double>&,
                            std::vector<double>&);

}  // namespace skymodel::solver

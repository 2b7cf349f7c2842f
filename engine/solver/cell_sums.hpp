#pragma once

#include <cstdint>

#include "engine/solver/layout.hpp"
#include "engine/solver/triangle.hpp"

namespace skymodel::solver {

/// The flag of a good sample that is not to be fitted.
inline constexpr std::uint8_t out_of_range = 2;

/// Some channels of one row.
template <typename Real>
struct RowSamples {
  std::size_t channels;
  std::size_t correlations;
  /// These three are [channel][correlation].
  const std::complex<Real>* data;
  const std::uint8_t* flags;
  const float* weights;
  /// [direction][channel][plane], with `direction_stride` from one direction to the next.
  const std::complex<Real>* models;
  std::size_t direction_stride;
};

/// All that a solution needs of a cell's samples. For each baseline and pair of feeds, that is the
/// matrix sum of w conj(M_t) M_u over the terms, with the data as one more term, the last.
class CellSums {
 public:
  CellSums(const Layout& layout, std::size_t baselines);

  static std::size_t bytes(const Layout& layout, std::size_t baselines);

  /// Takes the samples that are finite, unflagged and positive in weight. Threads may add to
  /// different baselines at once, each with its own `scratch`, which starts empty.
  template <typename Real>
  void add(std::size_t baseline, std::span<const Layout::Input> inputs, const RowSamples<Real>& row,
           std::vector<double>& scratch);

  void clear();

  const Layout& layout() const { return layout_; }
  Triangle shape() const { return shape_; }
  std::size_t samples(std::size_t baseline, std::size_t pair) const {
    return samples_[baseline * layout_.pairs.size() + pair];
  }
  bool has_samples_out_of_range(std::size_t baseline) const { return out_of_range_[baseline] != 0; }
  const double* matrix(std::size_t baseline, std::size_t pair) const {
    return &matrices_[(baseline * layout_.pairs.size() + pair) * shape_.doubles()];
  }

 private:
  const Layout& layout_;
  Triangle shape_;
  std::vector<std::size_t> samples_;
  std::vector<double> matrices_;
  std::vector<std::uint8_t> out_of_range_;
};

}  // namespace skymodel::solver

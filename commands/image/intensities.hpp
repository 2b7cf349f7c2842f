#pragma once

#include "core/methods/grid/imaging.hpp"
#include "pipeline/block_observer.hpp"
#include "pipeline/selection/typical_uvw.hpp"

namespace skymodel::commands {

/// Stokes I of a block's cross-correlations, as the mean of their parallel hands. Arrays
/// are [row][channel], and a sample that does not count has a weight of 0.
class Intensities {
 public:
  explicit Intensities(const io::Selection& selection);

  /// With the selected channels of every setup, one setup after another.
  const Observation& observation() const { return observation_; }

  /// Takes the rows of a group that are `wanted`, by their number in the file.
  void load(const io::Block& block, const io::BlockChannels& selected, const io::RowGroup& group,
            const std::optional<io::BlockObserver::Model>& predicted = {},
            const io::RowFilter& wanted = {});

  /// `values` is the data or the residual. There must be some rows.
  WeightedRows weighted(std::vector<std::complex<double>>& values) const;

  struct Weight {
    void operator+=(const Weight& more) {
      imaged += more.imaged;
      left_out += more.left_out;
    }
    std::vector<std::span<double>> sums() { return {{&imaged, 1}, {&left_out, 1}}; }
    double share_left_out() const { return left_out / (imaged + left_out); }

    double imaged = 0;
    double left_out = 0;
  };
  /// Takes the weight from the samples that the grid cannot reach, or the pixels resolve.
  Weight keep_within(const GridReach& reach);

  std::size_t first_channel = 0;
  std::size_t channels = 0;
  std::vector<Baseline> rows;
  std::vector<std::size_t> row_numbers;  ///< In the file.
  std::vector<float> weights;
  std::vector<std::complex<double>> data;
  std::vector<std::complex<double>> residual;  ///< Less any model.

 private:
  template <typename Sample>
  void add_row(const io::Block& block, const io::BlockChannels& selected, std::size_t row,
               const Sample* model);

  Observation observation_;
  std::vector<std::size_t> setup_starts_;
  std::vector<std::vector<double>> shares_;  ///< [setup][correlation]
};

}  // namespace skymodel::commands

#pragma once

#include "commands/image/rephasing.hpp"
#include "core/base/units.hpp"
#include "core/methods/grid/imaging.hpp"
#include "pipeline/block_observer.hpp"
#include "pipeline/selection/typical_uvw.hpp"
#include "pipeline/selection/uv_range.hpp"

namespace skymodel::commands {

/// One Stokes parameter of a block's cross-correlations. Arrays are [row][channel], and a sample
/// that does not count has a weight of 0.
class StokesRows {
 public:
  explicit StokesRows(const io::Selection& selection,
                      StokesParameter parameter = StokesParameter::i);

  /// With the selected channels of every setup, one setup after another.
  const Observation& observation() const { return observation_; }

  /// Takes some rows of a block. A model is for all of `group`, though only those `wanted` are
  /// taken, by their place in the block.
  void load(const io::Block& block, const io::BlockChannels& selected, const io::RowGroup& group,
            const std::optional<io::BlockObserver::Model>& predicted = {},
            const io::RowFilter& wanted = {});

  /// `values` is the data or the residual. There must be some rows.
  WeightedRows weighted(std::vector<std::complex<double>>& values) const;

  double frequency(std::size_t channel) const {
    return observation_.frequencies[first_channel + channel];
  }

  /// Calls `visit(u, v, weight)` for each sample that counts, in wavelengths. It may change the
  /// weight.
  template <typename Visit>
  void visit_weights(Visit visit) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t channel = 0; channel < channels; ++channel) {
        const double per_metre = frequency(channel) / speed_of_light;
        float& weight = weights[row * channels + channel];
        if (weight > 0) visit(rows[row].u * per_metre, rows[row].v * per_metre, weight);
      }
    }
  }

  /// Takes the weight from the other samples.
  void keep_within(const io::UvRange& range);
  /// Moves the rows and the data to another phase centre.
  void rephase(const Rephasing& rephasing);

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
  std::vector<std::size_t> block_rows;  ///< Where the block has each.
  std::vector<float> weights;
  std::vector<std::complex<double>> data;
  std::vector<std::complex<double>> residual;  ///< Less any model.

 private:
  template <typename Sample>
  void add_row(const io::Block& block, const io::BlockChannels& selected, std::size_t row,
               const Sample* model);

  Observation observation_;
  std::vector<std::size_t> setup_starts_;
  std::vector<std::vector<std::complex<double>>> responses_;  ///< [setup][correlation]
};

}  // namespace skymodel::commands

#include "commands/image/intensities.hpp"

#include <utility>

#include "core/base/units.hpp"
#include "core/methods/blocks.hpp"
#include "core/sky/polarisation.hpp"

namespace skymodel::commands {

Intensities::Intensities(const io::Selection& selection) {
  for (std::size_t setup = 0; setup < selection.setups.size(); ++setup) {
    setup_starts_.push_back(observation_.frequencies.size());
    shares_.push_back(
        shares_of_intensity({.correlations = selection.description.setups[setup].correlations,
                             .pol_convention = selection.convention}));
    if (selection.setups[setup].rows == 0) continue;
    std::ranges::copy(selection.selected(setup, &io::SpectralSetup::frequencies),
                      std::back_inserter(observation_.frequencies));
  }
}

template <typename Sample>
void Intensities::add_row(const io::Block& block, const io::BlockChannels& selected,
                          std::size_t row, const Sample* model) {
  const std::vector<double>& shares = shares_[block.extent.setup];
  const auto& samples = std::get<std::vector<Sample>>(block.data);
  rows.push_back(io::baseline_in(block, row));
  row_numbers.push_back(block.row_number(row));
  for (const IndexRange& run : selected.runs) {
    std::size_t at = (row * block.extent.channels + run.first) * shares.size();
    for (std::size_t channel = 0; channel < run.count; ++channel) {
      // The hands count equally, or Q or V would leak in. Their weight is the least, as in WSClean.
      double least = INFINITY;
      double gain = 0;
      std::complex<double> seen;
      std::complex<double> left;
      for (std::size_t correlation = 0; correlation < shares.size(); ++correlation, ++at) {
        const std::complex<double> expected = model != nullptr ? *model++ : Sample();
        const double share = shares[correlation];
        if (share == 0) continue;
        const std::complex<double> sample = samples[at];
        const double weight = block.weights[at];
        const bool counts = block.flags[at] == 0 && weight > 0 &&
                            std::isfinite(weight + sample.real() + sample.imag());
        least = std::min(least, counts ? weight : 0);
        gain += share * share;
        seen += share * sample;
        left += share * (sample - expected);
      }
      const bool counts = gain > 0 && least > 0;
      weights.push_back(counts ? static_cast<float>(least * gain) : 0);
      data.push_back(counts ? seen / gain : 0);
      if (model != nullptr) residual.push_back(counts ? left / gain : 0);
    }
  }
}

void Intensities::load(const io::Block& block, const io::BlockChannels& selected,
                       const io::RowGroup& group,
                       const std::optional<io::BlockObserver::Model>& predicted,
                       const io::RowFilter& wanted) {
  first_channel = setup_starts_[block.extent.setup] + selected.first;
  channels = selected.count;
  rows.clear();
  row_numbers.clear();
  weights.clear();
  data.clear();
  residual.clear();
  const std::size_t width = channels * shares_[block.extent.setup].size();
  for (std::size_t index = 0; index < group.rows.size(); ++index) {
    const std::size_t row = group.rows[index];
    if (block.autocorrelation[row] != 0 || (wanted && !wanted(block.row_number(row)))) continue;
    std::visit(
        [&]<typename Sample>(const std::vector<Sample>&) {
          add_row(block, selected, row,
                  predicted ? std::get<const Sample*>(*predicted) + index * width : nullptr);
        },
        block.data);
  }
}

WeightedRows Intensities::weighted(std::vector<std::complex<double>>& values) const {
  static constexpr std::array itself = {1.0};
  const std::array<std::size_t, 3> shape = {rows.size(), channels, 1};
  VisibilityBlock block =
      with_baselines({.data = View<std::complex<double>, 3>(values.data(), shape),
                      .first_channel = first_channel,
                      .weights = View<const float, 3>(weights.data(), shape)},
                     rows);
  return {block, itself, false};
}

Intensities::Weight Intensities::keep_within(const GridReach& reach) {
  Weight weight;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto [along_x, along_y, depth] = reach.box.sheared(rows[row]);
    const double nyquist = speed_of_light / 2 / std::max(std::abs(along_x), std::abs(along_y));
    const double highest = reach.admit(rows[row]) ? nyquist : 0;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      float& own = weights[row * channels + channel];
      if (observation_.frequencies[first_channel + channel] <= highest) {
        weight.imaged += own;
      } else {
        weight.left_out += std::exchange(own, 0);
      }
    }
  }
  return weight;
}

}  // namespace skymodel::commands

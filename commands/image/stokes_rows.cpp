#include "commands/image/stokes_rows.hpp"

#include <utility>

#include "commands/image/stokes_responses.hpp"
#include "core/methods/blocks.hpp"

namespace skymodel::commands {

StokesRows::StokesRows(const io::Selection& selection, StokesParameter parameter) {
  for (std::size_t setup = 0; setup < selection.setups.size(); ++setup) {
    setup_starts_.push_back(observation_.frequencies.size());
    responses_.push_back(responses_to(parameter, selection, setup));
    if (selection.setups[setup].rows == 0) continue;
    std::ranges::copy(selection.selected(setup, &io::SpectralSetup::frequencies),
                      std::back_inserter(observation_.frequencies));
  }
}

template <typename Sample>
void StokesRows::add_row(const io::Block& block, const io::BlockChannels& selected, std::size_t row,
                         const Sample* model) {
  const std::vector<std::complex<double>>& responses = responses_[block.extent.setup];
  const auto& samples = std::get<std::vector<Sample>>(block.data);
  rows.push_back(io::baseline_in(block, row));
  block_rows.push_back(row);
  for (const IndexRange& run : selected.runs) {
    std::size_t at = (row * block.extent.channels + run.first) * responses.size();
    for (std::size_t channel = 0; channel < run.count; ++channel) {
      // The hands count equally, or another parameter would leak in. Their weight is the least, as
      // in WSClean.
      double least = INFINITY;
      double gain = 0;
      std::complex<double> seen;
      std::complex<double> left;
      for (std::size_t correlation = 0; correlation < responses.size(); ++correlation, ++at) {
        const std::complex<double> expected = model != nullptr ? *model++ : Sample();
        const std::complex<double> share = std::conj(responses[correlation]);
        if (share == 0.0) continue;
        const std::complex<double> sample = samples[at];
        const double weight = block.weights[at];
        const bool counts = block.flags[at] == 0 && weight > 0 &&
                            std::isfinite(weight + sample.real() + sample.imag());
        least = std::min(least, counts ? weight : 0);
        gain += std::norm(share);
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

void StokesRows::load(const io::Block& block, const io::BlockChannels& selected,
                      const io::RowGroup& group,
                      const std::optional<io::BlockObserver::Model>& predicted,
                      const io::RowFilter& wanted) {
  first_channel = setup_starts_[block.extent.setup] + selected.first;
  channels = selected.count;
  rows.clear();
  block_rows.clear();
  weights.clear();
  data.clear();
  residual.clear();
  const std::size_t width = channels * responses_[block.extent.setup].size();
  for (std::size_t index = 0; index < group.rows.size(); ++index) {
    const std::size_t row = group.rows[index];
    if (block.autocorrelation[row] != 0 || (wanted && !wanted(row))) continue;
    std::visit(
        [&]<typename Sample>(const std::vector<Sample>&) {
          add_row(block, selected, row,
                  predicted ? std::get<const Sample*>(*predicted) + index * width : nullptr);
        },
        block.data);
  }
}

WeightedRows StokesRows::weighted(std::vector<std::complex<double>>& values) const {
  static constexpr std::array itself = {1.0};
  const std::array<std::size_t, 3> shape = {rows.size(), channels, 1};
  VisibilityBlock block =
      with_baselines({.data = View<std::complex<double>, 3>(values.data(), shape),
                      .first_channel = first_channel,
                      .weights = View<const float, 3>(weights.data(), shape)},
                     rows);
  return {block, itself, false};
}

void StokesRows::keep_within(const io::UvRange& range) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double metres = std::hypot(rows[row].u, rows[row].v);
    for (std::size_t channel = 0; channel < channels; ++channel) {
      if (!range.contains(metres, frequency(channel))) weights[row * channels + channel] = 0;
    }
  }
}

void StokesRows::rephase(const Rephasing& rephasing) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double per_hertz = -2 * pi * rephasing.extra_path(rows[row]) / speed_of_light;
    for (std::size_t channel = 0; channel < channels; ++channel)
      data[row * channels + channel] *= std::polar(1.0, per_hertz * frequency(channel));
    rows[row] = rephasing.turned(rows[row]);
  }
}

StokesRows::Weight StokesRows::keep_within(const GridReach& reach) {
  Weight weight;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto [along_x, along_y, depth] = reach.box.sheared(rows[row]);
    const double nyquist = speed_of_light / 2 / std::max(std::abs(along_x), std::abs(along_y));
    const double highest = reach.admit(rows[row]) ? nyquist : 0;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      float& own = weights[row * channels + channel];
      if (frequency(channel) <= highest) {
        weight.imaged += own;
      } else {
        weight.left_out += std::exchange(own, 0);
      }
    }
  }
  return weight;
}

}  // namespace skymodel::commands

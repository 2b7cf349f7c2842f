#include "core/methods/blocks.hpp"

namespace skymodel {

VisibilityBlock with_channels(VisibilityBlock block, IndexRange channels) {
  std::visit(
      [&](auto& data) {
        data.data = &data(0, channels.first - block.first_channel, 0);
        data.shape[1] = channels.count;
      },
      block.data);
  block.first_channel = channels.first;
  block.flags.reset();
  block.weights.reset();
  return block;
}

VisibilityBlock with_baselines(VisibilityBlock block, std::span<const Baseline> rows) {
  block.uvw =
      View<const double, 2>(&rows[0].u, {rows.size(), 3}, {sizeof(Baseline), sizeof(double)});
  block.uvw_to_metres = 1;
  block.intervals = View<const double, 1>(&rows[0].interval, {rows.size()}, {sizeof(Baseline)});
  using Antennas = View<const std::int32_t, 1>;
  block.antenna1 = Antennas(&rows[0].antenna1, {rows.size()}, {sizeof(Baseline)});
  block.antenna2 = Antennas(&rows[0].antenna2, {rows.size()}, {sizeof(Baseline)});
  return block;
}

void zero_usable_rows(const VisibilityBlock& block, int threads) {
  std::visit(
      [&](const auto& data) {
#pragma omp parallel for num_threads(threads)
        for (std::size_t row = 0; row < data.shape[0]; ++row) {
          if (!baseline_of(block, row).usable()) continue;
          for (std::size_t channel = 0; channel < data.shape[1]; ++channel) {
            for (std::size_t correlation = 0; correlation < data.shape[2]; ++correlation) {
              data(row, channel, correlation) = 0;
            }
          }
        }
      },
      block.data);
}

}  // namespace skymodel

#include "commands/report/powers.hpp"

#include "core/sky/polarisation.hpp"

namespace skymodel::commands {
namespace {

template <typename Sample>
void measure_row(const io::Block& block, const io::BlockChannels& channels, std::size_t row,
                 const std::vector<std::uint8_t>& counted, const Sample* model, Power* power) {
  const auto& samples = std::get<std::vector<Sample>>(block.data);
  for (const IndexRange& run : channels.runs) {
    std::size_t at = (row * block.extent.channels + run.first) * counted.size();
    for (std::size_t channel = 0; channel < run.count; ++channel, ++power) {
      *power = {};
      for (std::size_t hand = 0; hand < counted.size(); ++hand, ++at, ++model) {
        const std::complex<double> data = samples[at];
        const std::complex<double> expected = *model;
        const double weight = block.weights[at];
        if (counted[hand] == 0 || block.flags[at] != 0 || weight <= 0 ||
            !std::isfinite(weight + data.real() + data.imag()))
          continue;
        *power += {weight,
                   1,
                   {weight * std::norm(data), weight * std::norm(expected),
                    weight * std::norm(data - expected)}};
      }
    }
  }
}

}  // namespace

void visit_powers(const io::Selection& selection, const io::Block& block,
                  const io::BlockChannels& channels, const io::RowGroup& group,
                  io::BlockObserver::Model model, const io::RowFilter& wanted,
                  const std::function<void(const RowPowers&)>& visit) {
  std::size_t first_channel = channels.first;
  for (std::size_t setup = 0; setup < block.extent.setup; ++setup)
    first_channel += selection.setups[setup].channels;
  const std::vector<Correlation>& labels = selection.description.setups[block.extent.setup].labels;
  std::vector<std::uint8_t> counted(labels.size());
  std::ranges::transform(labels, counted.begin(), carries_intensity);

  std::vector<Power> powers(channels.count);
  for (std::size_t index = 0; index < group.rows.size(); ++index) {
    const std::size_t row = group.rows[index];
    if (block.autocorrelation[row] != 0 || !wanted(row)) continue;
    std::visit(
        [&](const auto* predicted) {
          measure_row(block, channels, row, counted,
                      predicted + index * channels.count * labels.size(), powers.data());
        },
        model);
    visit({block.label(row), first_channel, powers});
  }
}

}  // namespace skymodel::commands

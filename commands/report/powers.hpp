#pragma once

#include "pipeline/block_observer.hpp"
#include "pipeline/selection/typical_uvw.hpp"

namespace skymodel::commands {

/// The summary's weighted sums, over the unflagged parallel hands of some cross-correlations.
struct Power {
  void operator+=(const Power& more) {
    weight += more.weight;
    samples += more.samples;
    for (std::size_t index = 0; index < squares.size(); ++index)
      squares[index] += more.squares[index];
  }

  static constexpr std::size_t data = 0;
  static constexpr std::size_t model = 1;
  static constexpr std::size_t residual = 2;

  /// NaN if no sample counts.
  double rms(std::size_t part) const { return std::sqrt(squares[part] / weight); }

  double weight = 0;
  double samples = 0;
  std::array<double, 3> squares = {};
};

/// One row of a block.
struct RowPowers {
  io::RowLabel label;
  std::size_t first_channel;  ///< Among the selected channels of every setup.
  std::span<const Power> channels;
};

/// Visits a group's cross-correlations that are `wanted`, by their place in the block.
void visit_powers(const io::Selection& selection, const io::Block& block,
                  const io::BlockChannels& channels, const io::RowGroup& group,
                  io::BlockObserver::Model model, const io::RowFilter& wanted,
                  const std::function<void(const RowPowers&)>& visit);

/// A table of sums that are all doubles, as BlockObserver::close_sums() gives it.
template <typename Sums>
std::span<double> numbers_in(std::vector<Sums>& table) {
  static_assert(std::is_trivially_copyable_v<Sums> && sizeof(Sums) % sizeof(double) == 0);
  return {reinterpret_cast<double*>(table.data()), table.size() * sizeof(Sums) / sizeof(double)};
}

}  // namespace skymodel::commands

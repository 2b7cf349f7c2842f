#include "cpu/delay/comb.hpp"

#include <algorithm>
#include <bit>

#include "core/base/arithmetic.hpp"

namespace skymodel::cpu {

template <typename Real>
CombTransform<Real>::CombTransform(Comb comb, std::size_t cells, std::span<const Channel> channels,
                                   const Kernels<Real>& kernels)
    : comb_(std::move(comb)),
      cells_(cells),
      channels_(channels.size()),
      taps_(comb_.kernel.width() <= 8 ? 8 : 16),
      kernels_(kernels),
      offsets_(round_up(channels_, pack_size)) {
  std::ranges::transform(channels, offsets_.begin(),
                         [&](const Channel& it) { return it.per_metre - comb_.carrier; });
  for (std::size_t size = Comb::fewest_cells; size <= cells; size *= 2)
    lengths_.push_back(tables_for(size, channels));
}

template <typename Real>
auto CombTransform<Real>::tables_for(std::size_t cells, std::span<const Channel> channels) const
    -> Length {
  Length own = {Fft<Real>(cells), {}, {}, AlignedArray<Real>(2 * channels_ * taps_)};
  // The signs put the carrier in the middle of the comb, so that no channel's taps wrap around.
  for (const double correction : comb_.corrections(cells)) {
    own.corrections.push_back(
        static_cast<Real>(own.corrections.size() % 2 == 0 ? correction : -correction));
  }
  Real* weight = own.weights.data();
  for (const Channel& channel : channels) {
    const Comb::Taps taps = comb_.taps_for(channel.per_metre, cells);
    own.first_taps.push_back(
        static_cast<std::uint32_t>(taps.first + static_cast<std::int32_t>(cells / 2)));
    for (int tap = 0; tap < taps_; ++tap)
      weight = std::fill_n(weight, 2, static_cast<Real>(taps.weights[tap]));
  }
  return own;
}

template <typename Real>
const Real* CombTransform<Real>::at_channels(const Baseline& row, const Real* grid,
                                             Real* scratch) const {
  const std::size_t cells = std::min(comb_.cells_for(row), cells_);
  const Length& own = lengths_[std::countr_zero(cells / Comb::fewest_cells)];
  const auto reach =
      std::min(static_cast<std::size_t>(comb_.box.spread(row) / comb_.cell_metres + comb_.margin),
               cells / 4);
  // Both sizes are powers of two, so a mask wraps an index.
  const auto middle = static_cast<std::size_t>(static_cast<std::int64_t>(middle_cell(row)));
  Real* const delays = scratch;
  std::fill_n(delays, 2 * cells, 0);
  for (std::size_t cell = 0; cell <= reach; ++cell) {
    for (const std::size_t offset : {cell, -cell}) {
      const Real* const from = grid + 2 * ((middle + offset) & (cells_ - 1));
      Real* const to = delays + 2 * (offset & (cells - 1));
      to[0] = from[0] * own.corrections[cell];
      to[1] = from[1] * own.corrections[cell];
    }
  }
  Real* const comb = scratch + 2 * cells;
  Real* const spectrum = scratch + 4 * cells;
  own.fft(delays, comb);
  kernels_.interpolate({channels_, taps_, own.first_taps.data(), own.weights.data()}, comb,
                       spectrum);
  return spectrum;
}

template <typename Real>
void CombTransform<Real>::turn(const Baseline& row, Real* spectrum) const {
  kernels_.turn(spectrum, offsets_.data(), channels_, middle_cell(row) * comb_.cell_metres, 0);
}

template class CombTransform<float>;
template class CombTransform<double>;

}  // namespace skymodel::cpu

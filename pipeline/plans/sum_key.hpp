#pragma once

#include <bit>

#include "pipeline/selection/row_choice.hpp"

namespace skymodel::io {

/// All that a row's Stokes planes depend on, apart from the channel. Rows with one key need one
/// sum, whatever their setups and their antennas' feeds. What does not matter to the job is zero.
struct SumKey {
  /// The row's uvw must be usable.
  SumKey(const RowLabel& row, const Selection& selection, bool cuts_at_horizon)
      : baseline(baseline_in(row)), field(row.field) {
    if (selection.smearing.time) baseline.interval = selection.intervals.of(row);
    const JobTerms::Traits& terms = selection.terms.traits();
    if (cuts_at_horizon || terms.by_time || is_drifting(selection.description.fields[field]))
      time = row.time;
    if (!cuts_at_horizon && !terms.by_antenna) return;
    baseline.antenna1 = row.antenna1;
    baseline.antenna2 = row.antenna2;
  }

  bool operator==(const SumKey& other) const { return words() == other.words(); }

  struct Hash {
    std::size_t operator()(const SumKey& key) const {
      std::uint64_t state = 0;
      for (const std::uint64_t word : key.words()) {
        state = (state ^ word) * 0x9e3779b97f4a7c15;
        state ^= state >> 32;
      }
      return state;
    }
  };

  Baseline baseline;
  std::size_t field;
  double time = 0;

 private:
  std::array<std::uint64_t, 7> words() const {
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value + 0.0); };
    const auto& [u, v, w, interval, first, second] = baseline;
    const auto antennas = std::bit_cast<std::uint64_t>(std::array{first, second});
    return {field, antennas, bits(interval), bits(time), bits(u), bits(v), bits(w)};
  }
};

}  // namespace skymodel::io

#pragma once

#include <cstddef>

namespace skymodel {

/// The shares of --memory while `peel` solves. The blocks in flight have a quarter.
struct PeelMemory {
  /// For the sums of the cells that are open.
  std::size_t sums() const { return total / 4; }
  static std::size_t needed_for_sums(std::size_t bytes) { return 4 * bytes; }
  /// For each thread's Levenberg-Marquardt matrices.
  std::size_t joint_fit(int threads) const { return total / 8 / static_cast<std::size_t>(threads); }
  /// For the visibilities of every direction, on some rows.
  std::size_t models() const { return total / 8; }
  /// For the plans of one of the directions, which has a `share` of the components.
  std::size_t for_direction(double share, std::size_t directions) const {
    return total / 8 / directions +
           static_cast<std::size_t>(static_cast<double>(total) / 8 * share);
  }

  std::size_t total;
};

}  // namespace skymodel

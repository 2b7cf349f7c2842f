#pragma once

#include <span>

#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// A short row's spectrum is smooth, so it is degridded at a few frequencies, and the channels
/// are interpolated between them. The channels are halved until each subband is smooth enough.
template <typename Real>
class Thinning {
 public:
  /// How to find one subband. With no curves, the nodes are its channels.
  struct Rule {
    std::size_t first;
    std::size_t channels;
    double most_spread;
    std::vector<double> nodes;  ///< In wavelengths a metre.
    AlignedArray<Real> curves;
    bool thins() const { return nodes.size() < channels; }
  };

  Thinning(std::span<const double> per_metre, double tolerance);

  /// Calls `take` with the rules that cover the channels, in order, for a row whose paths are
  /// within `spread` metres of zero.
  template <typename Take>
  void visit_rules(double spread, Take&& take) const {
    for (std::size_t index = 0; index < rules_.size();) {
      const bool serves = spread <= rules_[index].most_spread;
      if (serves) take(rules_[index]);
      index = serves ? after_[index] : index + 1;
    }
  }

 private:
  static constexpr std::array<int, 6> node_counts = {8, 16, 24, 32, 48, 64};

  void add_piece(std::span<const double> all, std::size_t first, std::size_t count);

  std::array<double, node_counts.size()> most_turns_;
  /// A subband's own rules, cheapest first, and then those of its halves.
  std::vector<Rule> rules_;
  std::vector<std::size_t> after_;  ///< The first rule beyond each one's subband.
};

}  // namespace skymodel::cpu

#pragma once

#include <algorithm>
#include <span>

#include "core/base/arithmetic.hpp"
#include "core/methods/chebyshev.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// How often a wave may turn from end to end. Its Chebyshev series is of Bessel functions, and
/// Kapteyn's bound on the first that is left out covers all the rest too.
inline double most_turns_through(int nodes, double tolerance) {
  double good = 0;
  double bad = 1;
  for (int step = 0; step < 16; ++step) {
    const double z = (good + bad) / 2;
    const double root = std::sqrt(1 - z * z);
    (std::pow(z * std::exp(root) / (1 + root), nodes) <= tolerance ? good : bad) = z;
  }
  return good * nodes / pi;
}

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

  Thinning(std::span<const double> per_metre, double tolerance) {
    std::ranges::transform(node_counts, most_turns_.begin(),
                           [&](int nodes) { return most_turns_through(nodes, tolerance); });
    add_piece(per_metre, 0, per_metre.size());
  }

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
  static constexpr std::array node_counts = {8, 16, 24, 32, 40, 48, 56, 64, 80, 96};

  void add_piece(std::span<const double> all, std::size_t first, std::size_t count) {
    const auto own = all.subspan(first, count);
    const auto [lowest, highest] = std::ranges::minmax(own);
    const double middle = (highest + lowest) / 2;
    const double half = (highest - lowest) / 2;
    const std::size_t first_rule = rules_.size();
    // A half is asked only about rows that were too long for the whole.
    const int fewest = count == all.size() ? 0 : 56;
    for (std::size_t size = 0; size < node_counts.size() && half > 0; ++size) {
      const int nodes = node_counts[size];
      if (nodes < fewest || 0.8 * static_cast<double>(count) < nodes) continue;
      const Chebyshev chebyshev(nodes);
      Rule& rule =
          rules_.emplace_back(Rule{first,
                                   count,
                                   most_turns_[size] / (2 * half),
                                   {},
                                   AlignedArray<Real>(round_up(count, fill_granule) * nodes)});
      for (const double x : chebyshev.points()) rule.nodes.push_back(middle + half * x);
      std::vector<double> values(nodes);
      for (std::size_t channel = 0; channel < count; ++channel) {
        chebyshev.cardinals((own[channel] - middle) / half, values);
        Real* const lane =
            &rule.curves[channel / fill_granule * fill_granule * nodes + channel % fill_granule];
        for (int node = 0; node < nodes; ++node)
          lane[node * fill_granule] = static_cast<Real>(values[node]);
      }
    }
    const bool halved = count >= 140;
    if (!halved)
      rules_.push_back({first, count, INFINITY, {own.begin(), own.end()}, AlignedArray<Real>()});
    const std::size_t end_of_own = rules_.size();
    if (halved) {
      add_piece(all, first, count / 2);
      add_piece(all, first + count / 2, count - count / 2);
    }
    after_.resize(rules_.size());
    std::fill(after_.data() + first_rule, after_.data() + end_of_own, rules_.size());
  }

  std::array<double, node_counts.size()> most_turns_;
  /// A subband's own rules, cheapest first, and then those of its halves.
  std::vector<Rule> rules_;
  std::vector<std::size_t> after_;  ///< The first rule beyond each one's subband.
};

}  // namespace skymodel::cpu

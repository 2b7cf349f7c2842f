#include "cpu/grid/thinning.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/methods/chebyshev.hpp"

namespace skymodel::cpu {
namespace {

/// How often a wave may turn from end to end. Its Chebyshev series is of Bessel functions, and
/// Kapteyn's bound on the first that is left out covers all the rest too.
double most_turns_through(int nodes, double tolerance) {
  double good = 0;
  double bad = 1;
  for (int step = 0; step < 16; ++step) {
    const double z = (good + bad) / 2;
    const double root = std::sqrt(1 - z * z);
    (std::pow(z * std::exp(root) / (1 + root), nodes) <= tolerance ? good : bad) = z;
  }
  return good * nodes / pi;
}

}  // namespace

template <typename Real>
Thinning<Real>::Thinning(std::span<const double> per_metre, double tolerance) {
  std::ranges::transform(node_counts, most_turns_.begin(),
                         [&](int nodes) { return most_turns_through(nodes, tolerance); });
  add_piece(per_metre, 0, per_metre.size());
}

template <typename Real>
void Thinning<Real>::add_piece(std::span<const double> all, std::size_t first, std::size_t count) {
  const auto own = all.subspan(first, count);
  const auto [lowest, highest] = std::ranges::minmax(own);
  const double middle = (highest + lowest) / 2;
  const double half = (highest - lowest) / 2;
  const std::size_t first_rule = rules_.size();
  // A half is asked only about rows that were too long for the whole.
  const int fewest = count == all.size() ? 0 : 48;
  for (std::size_t size = 0; size < node_counts.size() && half > 0; ++size) {
    const int nodes = node_counts[size];
    if (nodes < fewest || 0.8 * static_cast<double>(count) < nodes) continue;
    const Chebyshev chebyshev(nodes);
    Rule& rule = rules_.emplace_back(Rule{first,
                                          count,
                                          most_turns_[size] / (2 * half),
                                          {},
                                          AlignedArray<Real>(round_up(count, pack_size) * nodes)});
    for (const double x : chebyshev.points()) rule.nodes.push_back(middle + half * x);
    std::vector<double> values(nodes);
    for (std::size_t channel = 0; channel < count; ++channel) {
      chebyshev.cardinals((own[channel] - middle) / half, values);
      Real* const lane =
          &rule.curves[channel / pack_size * pack_size * nodes + channel % pack_size];
      for (int node = 0; node < nodes; ++node)
        lane[node * pack_size] = static_cast<Real>(values[node]);
    }
  }
  const bool halved = count >= 120;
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

template class Thinning<float>;
template class Thinning<double>;

}  // namespace skymodel::cpu

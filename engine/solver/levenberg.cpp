#include "engine/solver/levenberg.hpp"

#include <map>
#include <tuple>

#include <Eigen/Cholesky>

#include "core/telescope/jones.hpp"

namespace skymodel::solver {
namespace {

/// Of each unknown: a phase, or a phase and an amplitude.
std::size_t parameters_each(const Layout& layout) {
  return layout.kind == GainKind::phase ? 1 : 2;
}

/// Sets off from G towards G (1 + D), but keeps to rotations if D is one: G (1 - D/2)^-1 (1 + D/2).
Jones along_curve(const Jones& from, const Jones& towards) {
  const Jones ratio = inverse(from) * towards;
  const Jones end = from * inverse({3.0 - ratio.xx, -ratio.xy, -ratio.yx, 3.0 - ratio.yy}) *
                    Jones{1.0 + ratio.xx, ratio.xy, ratio.yx, 1.0 + ratio.yy};
  return std::isfinite(std::abs(end.xx + end.xy + end.yx + end.yy)) ? end : towards;
}

/// An unknown changes by the factor exp(ia + b), so that turning a group is a straight line. The
/// elements of a full matrix may be zero, and so get ia + b added, but along a curve.
class JointFit {
 public:
  JointFit(const Layout& layout, std::span<const Link> links)
      : layout_(layout),
        links_(links),
        shape_{layout.terms.size() + 1},
        size_(layout.unknowns()),
        each_(parameters_each(layout)),
        adds_(layout.kind == GainKind::full) {
    for (const Link& link : links) {
      for (const std::size_t feed : {link.first, link.second})
        places_.emplace(feed, places_.size());
    }
  }

  double chi_squared(const Unknowns& x) const {
    double sum = 0;
    for (const Link& link : links_) {
      const Unknowns factors = factors_of(link, x);
      for (std::size_t term = 0; term < factors.size(); ++term)
        sum += times(std::conj(factors[term]), overlap(link, term, factors)).real();
    }
    return sum;
  }

  /// The Gauss-Newton matrix, in its lower triangle, and the way downhill.
  void linearise(const Unknowns& x, Eigen::MatrixXd& matrix, Eigen::VectorXd& downhill) const {
    const auto order = static_cast<Eigen::Index>(places_.size() * size_ * each_);
    matrix.setZero(order, order);
    downhill.setZero(order);
    for (const Link& link : links_) {
      const Unknowns factors = factors_of(link, x);
      const std::vector<Slope> slopes = slopes_of(link, x);
      for (const Slope& one : slopes) {
        const std::complex<double> left = std::conj(one.value);
        downhill[one.parameter] -= times(left, overlap(link, one.term, factors)).real();
        for (const Slope& other : slopes) {
          if (other.parameter < one.parameter) continue;
          matrix(other.parameter, one.parameter) +=
              times(times(left, other.value), shape_.at(link.matrix, one.term, other.term)).real();
        }
      }
    }
  }

  Unknowns moved(const Unknowns& from, const Eigen::VectorXd& step) const {
    Unknowns x = from;
    for (const auto& [feed, place] : places_) {
      for (std::size_t unknown = 0; unknown < size_; ++unknown) {
        const Eigen::Index first = parameter_of(feed, unknown);
        const std::complex<double> change(each_ == 2 ? step[first + 1] : 0, step[first]);
        std::complex<double>& it = x[feed * size_ + unknown];
        it = adds_ ? it + change : it * std::exp(change);
      }
    }
    for (const auto& [feed, place] : places_) {
      if (!adds_ || feed % 2 != 0 || !places_.contains(feed + 1)) continue;
      for (std::size_t first = feed * size_; first < (feed + 1) * size_; first += 2) {
        const auto matrix_of = [&, second = first + size_](const Unknowns& it) {
          return Jones{it[first], it[first + 1], it[second], it[second + 1]};
        };
        const Jones end = along_curve(matrix_of(from), matrix_of(x));
        std::tie(x[first], x[first + 1], x[first + size_], x[first + size_ + 1]) =
            std::tie(end.xx, end.xy, end.yx, end.yy);
      }
    }
    return x;
  }

 private:
  /// How a term's factor changes with a parameter.
  struct Slope {
    Eigen::Index parameter;
    std::size_t term;
    std::complex<double> value;
  };

  Eigen::Index parameter_of(std::size_t feed, std::size_t unknown) const {
    return static_cast<Eigen::Index>((places_.at(feed) * size_ + unknown) * each_);
  }

  /// Each term's, and -1 for the data, so that they add up to the residual.
  Unknowns factors_of(const Link& link, const Unknowns& x) const {
    Unknowns factors;
    for (const Layout::Term& term : layout_.terms) {
      factors.push_back(times(x[link.first * size_ + term.first],
                              std::conj(x[link.second * size_ + term.second])));
    }
    factors.emplace_back(-1);
    return factors;
  }

  /// Of one term with the residual.
  std::complex<double> overlap(const Link& link, std::size_t term, const Unknowns& factors) const {
    std::complex<double> sum = 0;
    for (std::size_t other = 0; other < factors.size(); ++other)
      sum += times(shape_.at(link.matrix, term, other), factors[other]);
    return sum;
  }

  std::vector<Slope> slopes_of(const Link& link, const Unknowns& x) const {
    std::vector<Slope> slopes;
    for (std::size_t term = 0; term < layout_.terms.size(); ++term) {
      const Layout::Term& it = layout_.terms[term];
      const std::complex<double> first = x[link.first * size_ + it.first];
      const std::complex<double> second = std::conj(x[link.second * size_ + it.second]);
      for (Eigen::Index part = 0; part < static_cast<Eigen::Index>(each_); ++part) {
        const std::complex<double> unit = part == 0 ? std::complex<double>(0, 1) : 1;
        slopes.push_back({parameter_of(link.first, it.first) + part, term,
                          unit * (adds_ ? second : first * second)});
        slopes.push_back({parameter_of(link.second, it.second) + part, term,
                          std::conj(unit) * (adds_ ? first : first * second)});
      }
    }
    return slopes;
  }

  const Layout& layout_;
  std::span<const Link> links_;
  Triangle shape_;
  std::size_t size_;
  std::size_t each_;
  bool adds_;
  std::map<std::size_t, std::size_t> places_;  ///< Of each feed, among those that are fitted.
};

}  // namespace

std::size_t levenberg_bytes(const Layout& layout, std::size_t feeds) {
  const std::size_t order = feeds * layout.unknowns() * parameters_each(layout);
  return 2 * order * order * sizeof(double);
}

bool levenberg_marquardt(const Layout& layout, std::span<const Link> links, double negligible,
                         Unknowns& x) {
  constexpr int most_trials = 100;
  constexpr double least_damping = 1e-10;
  const JointFit fit(layout, links);
  double samples = 0;
  for (const Link& link : links) samples += static_cast<double>(link.samples);

  Eigen::MatrixXd matrix;
  Eigen::MatrixXd damped;
  Eigen::VectorXd downhill;
  fit.linearise(x, matrix, downhill);
  double best = fit.chi_squared(x);
  double damping = least_damping;
  for (int trial = 0; trial < most_trials; ++trial) {
    damped = matrix;
    for (double& it : damped.diagonal()) it = it > 0 ? it * (1 + damping) : 1;
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> cholesky(damped);
    const Eigen::VectorXd step = cholesky.solve(downhill);
    const bool has_step = cholesky.info() == Eigen::Success;
    if (has_step && step.dot(downhill) <= negligible + 0.1 * best / samples) return true;

    const Unknowns other = fit.moved(x, step);
    const double chi_squared = fit.chi_squared(other);
    if (!has_step || !(chi_squared < best)) {
      damping *= 10;
      continue;
    }
    x = other;
    best = chi_squared;
    damping = std::max(damping / 10, least_damping);
    fit.linearise(x, matrix, downhill);
  }
  return false;
}

}  // namespace skymodel::solver

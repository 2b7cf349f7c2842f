#include "engine/solver/solve.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "engine/solver/anderson.hpp"
#include "engine/solver/levenberg.hpp"

namespace skymodel::solver {
namespace {

std::complex<double> phase_of(std::complex<double> value) {
  const double size = std::abs(value);
  return size > 0 ? value / size : 1;
}

class CellSolver {
 public:
  CellSolver(const CellSums& sums, std::span<const Antennas> baselines, const Unknowns& start)
      : layout_(sums.layout()),
        shape_(sums.shape()),
        size_(layout_.unknowns()),
        feeds_(start.size() / size_),
        start_(start),
        links_(links_of(sums, baselines)),
        solution_{.gains = start, .solved = std::vector<bool>(start.size())} {
    std::set<std::size_t> antennas;
    for (std::size_t baseline = 0; baseline < baselines.size(); ++baseline) {
      if (sums.has_samples_out_of_range(baseline))
        antennas.insert(baselines[baseline].begin(), baselines[baseline].end());
    }
    for (const Link& link : links_) {
      for (const std::size_t feed : {link.first, link.second})
        antennas.erase(feed / layout_.feeds());
    }
    solution_.antennas_out_of_range = antennas.size();
  }

  Solution solve(const Limits& limits) {
    if (links_.empty()) {
      if (solution_.antennas_out_of_range > 0) solution_.verdict = Verdict::underdetermined;
      return solution_;
    }
    leave_out_singular_feeds();
    // As when every direction is below the horizon.
    if (solution_.feeds_left_out == 0 && survey_.model_power == 0) return solution_;
    solution_.verdict = Verdict::underdetermined;
    if (!is_determined()) return solution_;

    Unknowns x = start_;
    if (layout_.kind != GainKind::phase && survey_.data_power > 0) {
      const double factor = std::pow(survey_.data_power / survey_.model_power, 0.25);
      for (std::complex<double>& it : x) it *= factor;
    }
    find_groups();
    const Unknowns first_guess = x;
    const double negligible = limits.tolerance * limits.tolerance * survey_.data_power;
    bool converged = minimise(x, negligible, limits.memory);
    const std::vector<double> plain = powers_with(
        unknowns_from(std::vector<Jones>(feeds_ / layout_.feeds() * layout_.directions), layout_));
    std::vector<double> powers = powers_with(x);
    const std::vector<double> priors = priors_for(x, powers, plain);
    if (std::ranges::max(priors) > 0) {
      std::vector<double> ridge;
      for (const double it : priors)
        ridge.insert(ridge.end(), size_ / layout_.directions, it * noise_);
      x = first_guess;
      converged = sweep(x, negligible, most_sweeps_alone, ridge) <= Ending::stalled;
      powers = powers_with(x);
    }
    for (std::size_t direction = 0; direction < layout_.directions; ++direction)
      solution_.powers.push_back({powers[direction], plain[direction], priors[direction] > 0});
    solution_.verdict = converged ? Verdict::converged : Verdict::not_converged;
    if (!converged) return solution_;

    turn_towards_start(x);
    for (std::size_t index = 0; index < x.size(); ++index) {
      solution_.solved[index] = survey_.scales[index] > 0;
      if (solution_.solved[index]) solution_.gains[index] = x[index];
    }
    return solution_;
  }

 private:
  /// Sweeps have stalled if their steps are ones that the noise makes meaningless, as a faint
  /// direction's may be for long.
  enum class Ending { converged, stalled, unfinished, not_finite };
  static constexpr int most_sweeps_alone = 3000;

  /// Leaving one out takes samples from the others, which may make them singular too.
  void leave_out_singular_feeds() {
    while (true) {
      survey_ = sweeps_.emplace(layout_, feeds_, links_).survey(start_);
      const std::size_t count = std::ranges::count(survey_.singular, true);
      if (count == 0) return;
      solution_.feeds_left_out += count;
      std::erase_if(links_, [&](const Link& it) {
        return survey_.singular[it.first] || survey_.singular[it.second];
      });
    }
  }

  bool is_determined() {
    std::set<std::size_t> antennas;
    for (const Link& link : links_) {
      solution_.samples += link.samples;
      antennas.insert({link.first / layout_.feeds(), link.second / layout_.feeds()});
    }
    const auto count = std::ranges::count_if(survey_.scales, [](double it) { return it > 0; });
    solution_.unknowns = static_cast<double>(count) / (layout_.kind == GainKind::phase ? 2 : 1);
    return antennas.size() >= 3 && static_cast<double>(solution_.samples) > solution_.unknowns;
  }

  /// For each feed, one that stands for all that links join it to.
  void find_groups() {
    groups_.resize(feeds_);
    std::iota(groups_.begin(), groups_.end(), 0);
    const auto root = [&](std::size_t feed) {
      while (groups_[feed] != feed) feed = groups_[feed] = groups_[groups_[feed]];
      return feed;
    };
    for (const Link& link : links_) groups_[root(link.first)] = root(link.second);
    for (std::size_t feed = 0; feed < feeds_; ++feed) groups_[feed] = root(feed);
  }

  /// True if it converged.
  bool minimise(Unknowns& x, double negligible, std::size_t memory) {
    std::map<std::size_t, std::size_t> sizes;
    std::size_t largest = 0;
    for (const std::size_t group : groups_) largest = std::max(largest, ++sizes[group]);
    const bool has_room = levenberg_bytes(layout_, largest) <= memory;

    const Ending ending = sweep(x, negligible, has_room ? 300 : most_sweeps_alone, {});
    if (ending == Ending::converged || ending == Ending::not_finite || !has_room)
      return ending == Ending::converged || ending == Ending::stalled;
    return std::ranges::all_of(sizes, [&](const auto& group) {
      std::vector<Link> own = links_;
      std::erase_if(own, [&](const Link& it) { return groups_[it.first] != group.first; });
      return own.empty() || levenberg_marquardt(layout_, own, negligible, x);
    });
  }

  /// Where a direction is too faint or too resolved, some gains can grow without limit as others
  /// shrink. Their products still fit, but would ruin any sample that was not fitted. Such a
  /// direction gets a Gaussian prior, as wide as its typical gain. Returns each direction's inverse
  /// variance, which is zero for the others.
  std::vector<double> priors_for(const Unknowns& x, std::span<const double> powers,
                                 std::span<const double> without_gains) const {
    constexpr double most_times_typical = 100;  // In power.
    const std::size_t each = size_ / layout_.directions;
    std::vector<double> priors(layout_.directions);
    for (std::size_t index = 0; index < x.size(); ++index) {
      const std::size_t direction = index % size_ / each;
      const double typical = std::sqrt(powers[direction] / without_gains[direction]);
      if (survey_.scales[index] > 0 && typical > 0 &&
          std::norm(x[index]) > most_times_typical * typical)
        priors[direction] = 1 / typical;
    }
    return priors;
  }

  Ending sweep(Unknowns& x, double negligible, int most_sweeps, std::span<const double> ridge) {
    constexpr int plain_sweeps = 5;
    constexpr int patience = 25;
    const double rounding = 1e-14 * survey_.data_power;
    Anderson anderson(survey_.scales);
    Unknowns guess = x;
    bool extrapolated = false;
    double best = INFINITY;
    double at_last_review = INFINITY;
    int next_review = 0;
    for (int done = 1; done <= most_sweeps; ++done) {
      solution_.sweeps += 1;
      Unknowns result = guess;
      const auto [chi_squared, change] = sweeps_.value().sweep(result, ridge);
      if (extrapolated && !(chi_squared <= best + rounding)) {
        anderson.forget();
        guess = x;
        extrapolated = false;
        continue;
      }
      if (!std::isfinite(chi_squared + change)) return Ending::not_finite;
      x = result;
      best = std::max(chi_squared, 0.0);

      noise_ = best / static_cast<double>(solution_.samples);
      if (change <= negligible + 1e-6 * noise_) return Ending::converged;
      if (done >= next_review) {
        if (at_last_review - best < 0.1 * noise_) return Ending::stalled;
        at_last_review = best;
        next_review = done + patience;
      }

      extrapolated = done >= plain_sweeps;
      guess = extrapolated ? anderson.next(guess, x) : x;
      if (layout_.kind == GainKind::phase) std::ranges::transform(guess, guess.begin(), phase_of);
    }
    return Ending::unfinished;
  }

  /// Each group of feeds has a free phase for each direction.
  void turn_towards_start(Unknowns& x) const {
    Unknowns overlaps(feeds_ * layout_.directions);
    const auto overlap_of = [&](std::size_t index) -> std::complex<double>& {
      const std::size_t direction = index % size_ / (size_ / layout_.directions);
      return overlaps[groups_[index / size_] * layout_.directions + direction];
    };
    for (std::size_t index = 0; index < x.size(); ++index) {
      if (survey_.scales[index] > 0) overlap_of(index) += start_[index] * std::conj(x[index]);
    }
    for (std::size_t index = 0; index < x.size(); ++index) x[index] *= phase_of(overlap_of(index));
  }

  /// For each direction, the weighted sum of |model|^2.
  std::vector<double> powers_with(const Unknowns& x) const {
    const std::size_t each = layout_.terms.size() / layout_.directions;
    std::vector<double> powers(layout_.directions);
    for (const Link& link : links_) {
      const auto factor = [&](std::size_t term) {
        return times(x[link.first * size_ + layout_.terms[term].first],
                     std::conj(x[link.second * size_ + layout_.terms[term].second]));
      };
      for (std::size_t direction = 0; direction < layout_.directions; ++direction) {
        for (std::size_t t = direction * each; t < (direction + 1) * each; ++t) {
          for (std::size_t u = direction * each; u < (direction + 1) * each; ++u) {
            powers[direction] +=
                times(times(std::conj(factor(t)), factor(u)), shape_.at(link.matrix, t, u)).real();
          }
        }
      }
    }
    return powers;
  }

  const Layout& layout_;
  Triangle shape_;
  std::size_t size_;
  std::size_t feeds_;
  const Unknowns& start_;
  std::vector<Link> links_;
  Solution solution_;
  std::optional<Sweeps> sweeps_;
  Sweeps::Survey survey_;
  std::vector<std::size_t> groups_;
  double noise_ = 0;  ///< Chi-squared for each sample, after the latest sweep.
};

}  // namespace

Solution solve(const CellSums& sums, std::span<const Antennas> baselines, const Unknowns& start,
               const Limits& limits) {
  return CellSolver(sums, baselines, start).solve(limits);
}

Unknowns unknowns_from(std::span<const Jones> matrices, const Layout& layout) {
  Unknowns x;
  for (; !matrices.empty(); matrices = matrices.subspan(layout.directions)) {
    for (std::size_t feed = 0; feed < layout.feeds(); ++feed) {
      for (const Jones& it : matrices.first(layout.directions)) {
        // The hands may be in opposite phases, so their plain mean will not do.
        const std::complex<double> phase = phase_of(it.xx + it.yy);
        if (layout.kind == GainKind::phase) x.push_back(phase);
        if (layout.kind == GainKind::scalar)
          x.push_back(phase * (std::abs(it.xx) + std::abs(it.yy)) / 2.0);
        if (layout.kind == GainKind::diagonal) x.push_back(feed == 0 ? it.xx : it.yy);
        if (layout.kind == GainKind::full)
          x.insert(x.end(), {feed == 0 ? it.xx : it.yx, feed == 0 ? it.xy : it.yy});
      }
    }
  }
  return x;
}

}  // namespace skymodel::solver

#include "engine/solver/sweeps.hpp"

#include <algorithm>
#include <cmath>

#include "core/telescope/jones.hpp"

namespace skymodel::solver {

std::vector<Link> links_of(const CellSums& sums, std::span<const Antennas> baselines) {
  const Layout& layout = sums.layout();
  std::vector<Link> links;
  for (std::size_t baseline = 0; baseline < baselines.size(); ++baseline) {
    for (std::size_t pair = 0; pair < layout.pairs.size(); ++pair) {
      if (sums.samples(baseline, pair) == 0) continue;
      const auto feed = [&](std::size_t place) {
        return baselines[baseline][place] * layout.feeds() + layout.pairs[pair][place];
      };
      links.push_back(
          {feed(0), feed(1), sums.matrix(baseline, pair), sums.samples(baseline, pair)});
    }
  }
  return links;
}

Sweeps::Sweeps(const Layout& layout, std::size_t feeds, std::span<const Link> links)
    : layout_(layout),
      shape_{layout.terms.size() + 1},
      size_(layout.unknowns()),
      places_(layout.terms.size() > size_ ? 2 : 1),
      products_(feeds * places_ * shape_.doubles()),
      sides_(feeds),
      normal_((size_ + 1) * (size_ + 1)),
      sum_(shape_.elements()),
      step_(size_) {
  for (const Layout::Term& term : layout.terms) {
    unknown_of_[0].push_back(term.first);
    unknown_of_[1].push_back(term.second);
  }
  for (std::vector<std::size_t>& unknowns : unknown_of_) unknowns.push_back(size_);
  for (const Link& link : links) {
    const std::size_t later = link.second > link.first ? 1 : 0;
    sides_[link.first][later][0].push_back({products_of(link.second, 1), link.matrix});
    sides_[link.second][1 - later][1].push_back({products_of(link.first, 0), link.matrix});
  }
}

double* Sweeps::products_of(std::size_t feed, std::size_t place) {
  return &products_[(feed * places_ + place % places_) * shape_.doubles()];
}

void Sweeps::tabulate(std::size_t feed, const Unknowns& x) {
  for (std::size_t place = 0; place < places_; ++place) {
    const auto value = [&](std::size_t term) {
      const std::size_t unknown = unknown_of_[place][term];
      return unknown < size_ ? x[feed * size_ + unknown] : 1.0;
    };
    double* real = products_of(feed, place);
    double* imag = real + shape_.elements();
    for (std::size_t row = 0; row < shape_.order; ++row) {
      const std::complex<double> left = value(row);
      for (std::size_t column = row; column < shape_.order; ++column) {
        const std::complex<double> product = times(left, std::conj(value(column)));
        *real++ = product.real();
        *imag++ = product.imag();
      }
    }
  }
}

/// Where the feed is the second, it is the conjugate of the data that is linear in its unknowns.
void Sweeps::add_links(const std::array<std::vector<Factors>, 2>& links) {
  for (std::size_t place = 0; place < 2; ++place) {
    if (links[place].empty()) continue;
    sum_products(shape_, links[place].data(), links[place].size(), place == 1, sum_.data());
    const std::vector<std::size_t>& unknown = unknown_of_[place];
    const std::complex<double>* element = sum_.data();
    for (std::size_t row = 0; row < shape_.order; ++row) {
      normal_[unknown[row] * (size_ + 2)] += *element++;
      for (std::size_t column = row + 1; column < shape_.order; ++column, ++element) {
        normal_[unknown[row] * (size_ + 1) + unknown[column]] += *element;
        normal_[unknown[column] * (size_ + 1) + unknown[row]] += std::conj(*element);
      }
    }
  }
}

/// The weighted sum of |model + last x data|^2, over the links that have been added.
double Sweeps::quadratic_form(std::span<const std::complex<double>> own, double last) const {
  double total = last * last * normal_.back().real();
  for (std::size_t row = 0; row < size_; ++row) {
    const std::complex<double>* const elements = &normal_[row * (size_ + 1)];
    std::complex<double> beyond = last * elements[size_];
    for (std::size_t column = row + 1; column < size_; ++column)
      beyond += times(elements[column], own[column]);
    total += times(std::conj(own[row]), elements[row].real() * own[row] + 2.0 * beyond).real();
  }
  return total;
}

void Sweeps::fit_freely(std::span<std::complex<double>> own) {
  // By steps, so that the damping leaves no bias, and an unknown with no samples stays as it is.
  for (std::size_t row = 0; row < size_; ++row) {
    const std::complex<double>* const elements = &normal_[row * (size_ + 1)];
    std::complex<double> gradient = elements[size_];
    for (std::size_t column = 0; column < size_; ++column)
      gradient -= times(elements[column], own[column]);
    step_[row] = gradient;
  }
  cholesky_.factor(normal_.data(), size_, size_ + 1);
  cholesky_.solve(step_);
  std::ranges::transform(own, step_, own.begin(), std::plus());
}

/// Each phase has a closed form, given the others.
void Sweeps::fit_phases(std::span<std::complex<double>> own) const {
  constexpr int rounds = 4;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t row = 0; row < size_; ++row) {
      const std::complex<double>* const elements = &normal_[row * (size_ + 1)];
      std::complex<double> rest = elements[size_];
      for (std::size_t column = 0; column < size_; ++column) {
        if (column != row) rest -= times(elements[column], own[column]);
      }
      if (const double size = std::abs(rest); size > 0) own[row] = rest / size;
    }
  }
}

Sweeps::Survey Sweeps::survey(const Unknowns& x) {
  Survey found = {std::vector<double>(x.size()), std::vector<bool>(sides_.size())};
  for (std::size_t feed = 0; feed < sides_.size(); ++feed) tabulate(feed, x);
  for (std::size_t feed = 0; feed < sides_.size(); ++feed) {
    std::ranges::fill(normal_, 0);
    add_links(sides_[feed][0]);
    found.model_power += quadratic_form({&x[feed * size_], size_}, 0);
    found.data_power += normal_.back().real();
    add_links(sides_[feed][1]);
    cholesky_.factor(normal_.data(), size_, size_ + 1);
    for (std::size_t row = 0; row < size_; ++row) {
      const double diagonal = normal_[row * (size_ + 2)].real();
      found.scales[feed * size_ + row] = std::sqrt(std::max(diagonal, 0.0));
    }
    found.singular[feed] = cholesky_.is_singular();
  }
  return found;
}

Sweeps::Progress Sweeps::sweep(Unknowns& x, std::span<const double> ridge) {
  for (std::size_t feed = 0; feed < sides_.size(); ++feed) tabulate(feed, x);
  Progress progress;
  Unknowns earlier;
  Unknowns change(size_);
  for (std::size_t feed = 0; feed < sides_.size(); ++feed) {
    const std::span own(&x[feed * size_], size_);
    std::ranges::fill(normal_, 0);
    for (std::size_t row = 0; row < ridge.size(); ++row) normal_[row * (size_ + 2)] = ridge[row];
    add_links(sides_[feed][0]);
    earlier = normal_;
    add_links(sides_[feed][1]);

    std::ranges::copy(own, change.begin());
    layout_.kind == GainKind::phase ? fit_phases(own) : fit_freely(own);
    tabulate(feed, x);
    std::ranges::transform(own, change, change.begin(), std::minus());
    progress.change += quadratic_form(change, 0);
    // Its links to the feeds before it will not change again.
    normal_.swap(earlier);
    progress.chi_squared += quadratic_form(own, -1);
  }
  return progress;
}

}  // namespace skymodel::solver

#pragma once

#include <array>

#include "core/telescope/stations/kernels.hpp"
#include "cpu/simd/math.hpp"

// An element's phase is in proportion to frequency. So each takes one sine and cosine for a whole
// band, at its middle, and the rest is a Taylor series whose terms are sums over the elements.

namespace skymodel::cpu::SKYMODEL_ISA {

template <typename Real>
class ArrayPack {
 public:
  /// For the directions from `first`.
  ArrayPack(const ArrayView& array, const double* pointing, const SkyPacks& sky, std::size_t first,
            double tolerance)
      : array_(array), tolerance_(tolerance), stride_(2 * sky.packs * lanes<Real>) {
    Doubles squares = {};
    for (std::size_t part = 0; part < Wide<Real>().size(); ++part) {
      Doubles square = {};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const Doubles apart =
            load(sky.towards.along[axis] + first + part * lanes<double>) - pointing[axis];
        apart_[axis][part] = apart;
        square = fma(apart, apart, square);
      }
      squares = square > squares ? square : squares;
    }
    double farthest = 0;
    for (int lane = 0; lane < lanes<double>; ++lane) {
      farthest = squares[lane] > farthest ? squares[lane] : farthest;
    }
    longest_path_ = array.radius * __builtin_sqrt(farthest) + array.longest_delay;
  }

  /// Halves the frequencies until a series pays for them.
  void fill(FrequencyView frequencies, Real* factor) const {
    double lowest = frequencies.per_metre[0];
    double highest = lowest;
    for (std::size_t index = 1; index < frequencies.count; ++index) {
      const double own = frequencies.per_metre[index];
      lowest = own < lowest ? own : lowest;
      highest = own > highest ? own : highest;
    }
    const Band band = {frequencies, (highest + lowest) / 2, (highest - lowest) / 2};
    if (fill_with_fewest<1, 4, 5, 6, 9, 13>(band, factor)) return;
    const std::size_t half = frequencies.count / 2;
    fill({frequencies.per_metre, half}, factor);
    fill({frequencies.per_metre + half, frequencies.count - half}, factor + half * stride_);
  }

 private:
  struct Band {
    FrequencyView frequencies;
    double middle, half_width;
  };

  /// A sine and cosine cost about as much as this many terms.
  static constexpr std::size_t terms_per_phasor = 5;
  /// Beyond this many turns, float would lose too much of a phase.
  static constexpr double most_turns_in_float = 1.5;

  static constexpr double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

  template <int Terms, int... More>
  bool fill_with_fewest(const Band& band, Real* factor) const {
    if (Terms > 1 + terms_per_phasor * (band.frequencies.count - 1)) return false;
    constexpr double divisor = factorial(Terms);
    const double radians = 2 * pi * band.half_width * longest_path_;
    // A single frequency ends here, even if a direction is not a number.
    if (!(__builtin_powi(radians, Terms) > tolerance_ * divisor)) {
      fill_with<Terms>(band, factor);
      return true;
    }
    if constexpr (sizeof...(More) > 0) return fill_with_fewest<More...>(band, factor);
    return false;
  }

  template <typename Number>
  static Vector<Number> path_of(const Radiator<Number>& element, Vector<Number> x, Vector<Number> y,
                                Vector<Number> z) {
    return fma(splat(element.x), x,
               fma(splat(element.y), y, fma(splat(element.z), z, splat(-element.delay))));
  }

  Vector<Real> turns_in_double(const Radiator<double>& element, double per_metre) const {
    Wide<Real> turns;
    for (std::size_t part = 0; part < turns.size(); ++part) {
      turns[part] =
          fraction(path_of(element, apart_[0][part], apart_[1][part], apart_[2][part]) * per_metre);
    }
    return narrow(turns);
  }

  template <int Terms>
  [[gnu::noinline]] void fill_with(const Band& band, Real* factor) const {
    constexpr bool in_float = std::is_same_v<Real, float>;
    const bool short_paths = in_float && longest_path_ * band.middle < most_turns_in_float;
    const Vector<Real> x = narrow(apart_[0]);
    const Vector<Real> y = narrow(apart_[1]);
    const Vector<Real> z = narrow(apart_[2]);
    const auto middle = static_cast<Real>(band.middle);
    const auto to_edge = static_cast<Real>(2 * pi * band.half_width);

    // The sums of each element's phasor, times powers of the radians that it turns to the edge.
    std::array<Phasor<Real>, Terms> sums = {};
    for (std::size_t index = 0; index < array_.count; ++index) {
      Vector<Real> path;
      if constexpr (in_float) {
        path = path_of(array_.rounded[index], x, y, z);
      } else {
        path = path_of(array_.elements[index], x, y, z);
      }
      Vector<Real> turns;
      if (short_paths) {
        constexpr Real rounder = 0x1.8p23;
        turns = fma(path, splat(middle), rounder - fma(path, splat(middle), splat(rounder)));
      } else {
        turns = turns_in_double(array_.elements[index], band.middle);
      }
      const Phasor<Real> own = phasor<Real>(turns);
      sums[0].cos += own.cos;
      sums[0].sin += own.sin;
      const Vector<Real> radians = path * to_edge;
      Vector<Real> power = radians;
#pragma GCC unroll 16
      for (int term = 1; term < Terms; ++term) {
        sums[term].cos = fma(own.cos, power, sums[term].cos);
        sums[term].sin = fma(own.sin, power, sums[term].sin);
        power *= radians;
      }
    }

    double scale = array_.paired ? 2 * array_.weight : array_.weight;
#pragma GCC unroll 16
    for (int term = 0; term < Terms; ++term) {
      sums[term].cos *= static_cast<Real>(scale);
      sums[term].sin *= static_cast<Real>(scale);
      scale *= 1.0 / (term + 1);
    }
    const double per_half_width = band.half_width > 0 ? 1 / band.half_width : 0;
    for (std::size_t index = 0; index < band.frequencies.count; ++index, factor += stride_) {
      const Vector<Real> place = splat(
          static_cast<Real>((band.frequencies.per_metre[index] - band.middle) * per_half_width));
      Phasor<Real> value = sums[Terms - 1];
#pragma GCC unroll 16
      for (int term = Terms - 2; term >= 0; --term) {
        value = {fma(-place, value.sin, sums[term].cos), fma(place, value.cos, sums[term].sin)};
      }
      store(factor, value.cos);
      store(factor + lanes<Real>, array_.paired ? Vector<Real>{} : value.sin);
    }
  }

  std::array<Wide<Real>, 3> apart_;  ///< The directions less the pointing.
  const ArrayView& array_;
  double tolerance_;
  std::size_t stride_;
  double longest_path_;
};

template <typename Real>
void array_factor(const ArrayView& array, const double* pointing, const SkyPacks& sky,
                  FrequencyView frequencies, double tolerance, Real* factor) {
  for (std::size_t first = 0; first < sky.packs * lanes<Real>; first += lanes<Real>) {
    ArrayPack<Real>(array, pointing, sky, first, tolerance).fill(frequencies, factor + 2 * first);
  }
}

}  // namespace skymodel::cpu::SKYMODEL_ISA

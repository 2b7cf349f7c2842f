#pragma once

#include "cpu/grid/kernels.hpp"

namespace skymodel::cpu {

/// Owns a TapTable. Coefficients are given as [tap][power], and each is held `copies` times.
template <typename Real>
class Taps {
 public:
  Taps(int width, std::span<const double> given, int copies)
      : width_(width), terms_(static_cast<int>(given.size()) / width), values_(terms_ * tap_lanes) {
    for (int power = 0; power < terms_; ++power) {
      for (int lane = 0; lane < copies * width; ++lane) {
        values_[power * tap_lanes + lane] =
            static_cast<Real>(given[lane / copies * terms_ + power]);
      }
    }
  }

  TapTable<Real> table() const { return {width_, terms_, values_.data()}; }

 private:
  int width_;
  int terms_;
  AlignedArray<Real> values_;
};

}  // namespace skymodel::cpu

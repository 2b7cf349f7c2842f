#pragma once

#include "cpu/grid/kernels.hpp"

namespace skymodel::cpu {

/// Owns a TapTable. `coefficient(tap, power)` is laid out `copies` times for each tap.
template <typename Real>
class Taps {
 public:
  template <typename Coefficient>
  Taps(int width, int terms, int copies, Coefficient coefficient)
      : width_(width), terms_(terms), values_(terms * tap_lanes) {
    for (int power = 0; power < terms; ++power) {
      for (int lane = 0; lane < copies * width; ++lane) {
        values_[power * tap_lanes + lane] = static_cast<Real>(coefficient(lane / copies, power));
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

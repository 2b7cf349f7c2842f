#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>

namespace skymodel::io {

/// Users' files hold its values, so it may not change: docs/internals/history-format.md defines it.
class Hash {
 public:
  /// The last 16 bits are rounded away, because they depend on the platform's sin and cos.
  void add(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
    state_ = (state_ ^ ((bits + (1 << 15)) >> 16)) * 0x9e3779b97f4a7c15;
    state_ ^= state_ >> 29;
  }

  void add(std::initializer_list<double> values) {
#pragma GCC unroll 8
    for (const double value : values) add(value);
  }

  std::uint64_t value() const {
    return state_;
  }
  std::uint32_t short_value() const {
    return static_cast<std::uint32_t>(state_ >> 32);
  }

 private:
  std::uint64_t state_ = 1;
};

}  // namespace skymodel::io

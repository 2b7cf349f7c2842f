#pragma once

#include <array>
#include <vector>

namespace skymodel {

/// The lanes of the widest vector.
inline constexpr std::size_t pack_size = 16;

/// Memory that starts on a cache line, and is zero at first.
template <typename Real>
class AlignedArray {
 public:
  explicit AlignedArray(std::size_t size = 0) : packs_((size + pack_size - 1) / pack_size) {}

  /// If it has to grow, it is zero again.
  void make_room_for(std::size_t size) {
    if (size > packs_.size() * pack_size) *this = AlignedArray(size);
  }

  Real* data() { return reinterpret_cast<Real*>(packs_.data()); }
  const Real* data() const { return reinterpret_cast<const Real*>(packs_.data()); }
  Real& operator[](std::size_t index) { return data()[index]; }

 private:
  struct alignas(64) Pack {
    std::array<Real, pack_size> values;
  };

  std::vector<Pack> packs_;
};

}  // namespace skymodel

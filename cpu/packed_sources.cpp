#include "cpu/packed_sources.hpp"

#include "core/base/arithmetic.hpp"

namespace skymodel::cpu {

template <typename Real>
PackedSources<Real>::PackedSources(const Sources& sources, const Expansion& expansion,
                                   const LayerFluxes& fluxes)
    : nodes_(expansion.nodes) {
  const std::size_t count = expansion.members.size();
  const std::size_t padded = round_up(count, pack_size);
  const int rank = expansion.rank();
  const int layers = rank * sources.planes.count;
  const bool points = expansion.shape == ShapeKind::point;
  directions_ = AlignedArray<double>(3 * padded);
  ellipses_ = AlignedArray<double>(points ? 0 : 6 * padded);
  amplitudes_ = AlignedArray<Real>(layers * padded);

  for (std::size_t index = 0; index < padded; ++index) {
    const auto at = [&](std::size_t item, std::size_t items) {
      return (index / pack_size * items + item) * pack_size + index % pack_size;
    };
    const std::uint32_t member = expansion.members[std::min(index, count - 1)];
    const auto& [direction, ellipse] = sources.sources[member];
    const std::array cosines = {direction.l, direction.m, direction.n_minus_1};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      directions_[at(axis, 3)] = cosines[axis];
      if (points) continue;
      ellipses_[at(axis, 6)] = ellipse.major[axis];
      ellipses_[at(axis + 3, 6)] = ellipse.minor[axis];
    }
    if (index >= count) continue;
    for (int layer = 0; layer < layers; ++layer) {
      amplitudes_[at(layer, layers)] = static_cast<Real>(fluxes.at(layer, index));
    }
  }
  view_ = {count,
           rank,
           layers,
           directions_.data(),
           points ? nullptr : ellipses_.data(),
           amplitudes_.data(),
           expansion.tapered ? nodes_.data() : nullptr,
           sources.earth};
}

template class PackedSources<float>;
template class PackedSources<double>;

}  // namespace skymodel::cpu

#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <variant>

namespace skymodel {

/// A strided window on memory that the caller owns. Strides are in bytes, as in NumPy.
template <typename T, std::size_t Rank>
struct View {
  using Shape = std::array<std::size_t, Rank>;
  using Strides = std::array<std::ptrdiff_t, Rank>;

  View() = default;
  View(T* first, const Shape& extents, const Strides& byte_strides)
      : data(first), shape(extents), strides(byte_strides) {}

  /// A dense array whose last axis runs fastest.
  View(T* first, const Shape& extents) : data(first), shape(extents) {
    std::size_t stride = sizeof(T);
    for (std::size_t axis = Rank; axis-- > 0; stride *= shape[axis]) {
      strides[axis] = static_cast<std::ptrdiff_t>(stride);
    }
  }

  template <typename... Index>
  T& operator()(Index... index) const {
    static_assert(sizeof...(Index) == Rank);
    using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
    auto* address = reinterpret_cast<Byte*>(data);
    std::size_t axis = 0;
    ((address += static_cast<std::ptrdiff_t>(index) * strides[axis++]), ...);
    return *reinterpret_cast<T*>(address);
  }

  T* data = nullptr;
  Shape shape = {};
  Strides strides = {};
};

/// Rows of one observation.
struct VisibilityBlock {
  /// [row][u, v, w]
  std::variant<View<const double, 2>, View<const float, 2>> uvw = {};
  /// [row][channel][correlation]
  std::variant<View<std::complex<float>, 3>, View<std::complex<double>, 3>> data = {};
  /// Shaped like `data`; non-zero means flagged. Flagged samples get the model like any other.
  /// Flags only excuse a wholly flagged row with non-finite uvw, which is left as it is.
  std::optional<View<const std::uint8_t, 3>> flags = {};
  double uvw_to_metres = 1;
  /// The observation's channel that the first channel of `data` is.
  std::size_t first_channel = 0;
  /// Set this to a cudaStream_t if `uvw` and `data` are on one of the plan's GPUs. The work is
  /// then queued in that stream, and the call returns without waiting or reporting progress.
  /// Nothing is copied, `flags` is not read, and any row with non-finite uvw is left as it is.
  std::optional<void*> cuda_stream = {};
  /// Each row's integration time in seconds, in the same memory as `uvw`. Only time smearing needs
  /// them.
  std::optional<View<const double, 1>> intervals = {};
  /// Shaped like `data`. Only an Imager reads them, and without them each sample has a weight of 1.
  std::optional<View<const float, 3>> weights = {};
  /// Each row's midpoint, as a Modified Julian Date in UTC. Only Jones terms need them.
  std::optional<View<const double, 1>> times = {};
  /// Each row's antennas, as indices into Observation::antennas, in the same memory as `uvw`. They
  /// are read only if the observation has antennas.
  std::optional<View<const std::int32_t, 1>> antenna1 = {};
  std::optional<View<const std::int32_t, 1>> antenna2 = {};
};

}  // namespace skymodel

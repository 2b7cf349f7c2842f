#pragma once

#include <span>

#include "core/methods/plan.hpp"
#include "cuda/terms/layers.hpp"

namespace skymodel::cuda {

/// An expansion's fluxes in a unit that keeps them within float's range. `totals` stay in Jy.
struct ScaledFluxes : LayerFluxes {
  ScaledFluxes(const Sources& sources, const Expansion& expansion);

  double unit = 1;  ///< In Jy: a power of two near the largest.
};

/// Arrays that go to a GPU in one allocation, since a plan can have thousands.
class Tables {
 public:
  /// `upload` will set `pointer` to the copy. No values leave it as it is.
  template <typename Pointee, typename Array>
  void add(const Pointee*& pointer, const Array& values) {
    if (values.empty()) return;
    const std::size_t offset = append(std::as_bytes(std::span(values)));
    setters_.emplace_back([&pointer, offset](const std::byte* first) {
      pointer = reinterpret_cast<const Array::value_type*>(first + offset);
    });
  }

  /// Call this once. The copies last as long as this does.
  void upload(int gpu);

 private:
  std::size_t append(std::span<const std::byte> bytes);

  std::vector<std::byte> bytes_;
  std::vector<std::function<void(const std::byte*)>> setters_;
  std::optional<Buffer> on_gpu_;
};

/// Fills in `view`, whose pointers hold once `tables` are uploaded.
void describe_layers(const Sources& sources, const Part& part, const ScaledFluxes& fluxes,
                     LayerView& view, Tables& tables);

}  // namespace skymodel::cuda

#pragma once

#include "bindings/python/bindings.hpp"
#include "bindings/python/values.hpp"
#include "skymodel/sky_model.hpp"
#include "skymodel/visibility_block.hpp"

namespace skymodel::python {

/// Of an _arrays.Span, whose type and rank are known to be these.
template <typename T, std::size_t Rank>
View<T, Rank> view_from(nb::handle span) {
  return {static_cast<T*>(PyLong_AsVoidPtr(span.attr("address").ptr())),
          attribute<std::array<std::size_t, Rank>>(span, "shape"),
          attribute<std::array<std::ptrdiff_t, Rank>>(span, "strides")};
}

/// For numpy.frombuffer.
template <typename T>
nb::bytearray bytes_of(const std::vector<T>& values) {
  return nb::bytearray(values.data(), values.size() * sizeof(T));
}

decltype(VisibilityBlock::data) samples_from(nb::handle span);

/// Of an _arrays.Block.
VisibilityBlock block_from(nb::handle given);

}  // namespace skymodel::python

#include "bindings/python/arrays.hpp"

#include <nanobind/ndarray.h>

#include "cuda/cuda.hpp"

namespace skymodel::python {
namespace {

bool has_type(nb::handle span, std::string_view type) {
  return attribute<std::string>(span, "dtype") == type;
}

std::string numpy_name(nb::dlpack::dtype type) {
  // In the order of DLPack's codes.
  constexpr std::array kinds = {"int", "uint", "float", "handle", "bfloat", "complex"};
  if (type == nb::dtype<bool>()) return "bool";
  if (type.code >= kinds.size() || type.lanes != 1) return "another type";
  return fmt::format("{}{}", kinds[type.code], type.bits);
}

/// The fields of a Span, or None if the array cannot be used so.
template <typename... Access>
nb::object open_capsule(nb::handle capsule) {
  nb::ndarray<Access...> array;
  if (!nb::try_cast(capsule, array, /*convert=*/false)) return nb::none();
  nb::list shape;
  nb::list strides;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    shape.append(array.shape(axis));
    strides.append(array.stride(axis) * static_cast<std::int64_t>(array.itemsize()));
  }
  const nb::capsule owner(new auto(array), [](void* held) noexcept {
    delete static_cast<nb::ndarray<Access...>*>(held);
  });
  return nb::make_tuple(reinterpret_cast<std::uintptr_t>(array.data()), nb::tuple(shape),
                        nb::tuple(strides), numpy_name(array.dtype()), owner);
}

}  // namespace

decltype(VisibilityBlock::data) samples_from(nb::handle span) {
  if (has_type(span, "complex64")) return view_from<std::complex<float>, 3>(span);
  return view_from<std::complex<double>, 3>(span);
}

VisibilityBlock block_from(nb::handle given) {
  VisibilityBlock block = {.data = samples_from(given.attr("data")),
                           .uvw_to_metres = attribute<double>(given, "uvw_to_metres"),
                           .first_channel = attribute<std::size_t>(given, "first_channel")};
  if (const nb::object uvw = given.attr("uvw"); has_type(uvw, "float32")) {
    block.uvw = view_from<const float, 2>(uvw);
  } else {
    block.uvw = view_from<const double, 2>(uvw);
  }
  const auto read = [&]<typename T, std::size_t Rank>(const char* name,
                                                      std::optional<View<T, Rank>>& view) {
    if (const nb::object span = given.attr(name); !span.is_none()) view = view_from<T, Rank>(span);
  };
  read("flags", block.flags);
  read("weights", block.weights);
  read("intervals", block.intervals);
  read("times", block.times);
  read("antenna1", block.antenna1);
  read("antenna2", block.antenna2);
  if (const nb::object stream = given.attr("stream"); !stream.is_none()) {
    block.cuda_stream = PyLong_AsVoidPtr(stream.ptr());
  }
  return block;
}

void bind_arrays(nb::module_& module) {
  module.def("open_capsule", [](nb::handle capsule, bool writable) {
    return writable ? open_capsule<>(capsule) : open_capsule<nb::ro>(capsule);
  });
  module.def("in_new_stream", [](int gpu, nb::handle work) {
    const nb::gil_scoped_release waiting;
    cuda::in_new_stream(gpu, [&](void* stream) {
      const nb::gil_scoped_acquire calling;
      work(reinterpret_cast<std::uintptr_t>(stream));
    });
  });
}

}  // namespace skymodel::python

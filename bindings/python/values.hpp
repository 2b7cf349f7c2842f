#pragma once

#include <algorithm>

#include <fmt/format.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings/python/messages.hpp"
#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "skymodel/observation.hpp"

// Python's values as the library's, with errors that name them.

namespace skymodel::python {

/// The words for an enumeration, in its order.
template <typename Enum>
inline constexpr auto words = nullptr;
template <>
inline constexpr std::array words<Frame> = {"j2000", "b1950"};
template <>
inline constexpr std::array words<ShapeKind> = {"point",  "gaussian", "disk",
                                                "sphere", "ring",     "shapelet"};
template <>
inline constexpr std::array words<SpectralLaw> = {"logarithmic", "polynomial", "list"};
template <>
inline constexpr std::array words<Interpolation> = {"power_law", "linear", "nearest", "spline",
                                                    "none"};
template <>
inline constexpr std::array words<StokesParameter> = {"i", "q", "u", "v"};
template <>
inline constexpr std::array words<PolConvention> = {"avg", "sum"};
template <>
inline constexpr std::array words<Tracking> = {"sidereal", "drift_scan", "unprojected"};
template <>
inline constexpr std::array words<Mount> = {"unknown", "alt_az",          "equatorial",
                                            "x_y",     "nasmyth_right",   "nasmyth_left",
                                            "fixed",   "waveguide_right", "waveguide_left"};
template <>
inline constexpr std::array words<Correlation> = {"i",  "q",  "u",  "v",  "rr", "ll",
                                                  "rl", "lr", "xx", "yy", "xy", "yx"};

template <typename Enum>
const char* word_for(Enum value) {
  return words<Enum>.at(static_cast<std::size_t>(value));
}

template <typename T>
T value_from(nb::handle given, const char* name) {
  if constexpr (std::is_enum_v<T>) {
    const auto word = value_from<std::string>(given, name);
    const auto* const found = std::ranges::find(words<T>, lower_case(word));
    if (found != words<T>.end()) return static_cast<T>(found - words<T>.begin());
    fail(ErrorKind::usage, "{} is {}; it must be one of {}", name, quote(word),
         fmt::join(words<T>, ", "));
  } else {
    T value = {};
    if (nb::try_cast(given, value)) return value;
    throw WrongType(fmt::format("{} cannot be {}", name, nb::repr(given).c_str()));
  }
}

template <typename T>
T attribute(nb::handle object, const char* name) {
  return value_from<T>(object.attr(name), name);
}

/// Messages hold the names of files and components, which need not be UTF-8.
inline nb::str text_from(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(
      bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "backslashreplace"));
}

inline nb::list texts_from(const std::vector<std::string>& lines) {
  nb::list list;
  for (const std::string& line : lines) list.append(text_from(line));
  return list;
}

}  // namespace skymodel::python

#pragma once

#include <array>
#include <span>

#include "io/sky/writers.hpp"

// The formats that models are written in, and what each can hold.

namespace skymodel::io {

enum class Positions { absolute, either, offsets };

/// It has one of the two writers.
struct OutputFormat {
  /// Throws if the format cannot hold the component, and names what it cannot hold.
  void require_writable(const Component& component) const;
  /// Whether the format will take the shape to lie in another plane.
  bool moves_shape(const Shape& shape) const;

  std::string_view name;
  std::string_view noun;
  std::array<std::string_view, 2> extensions;
  Positions positions;
  unsigned holds;  ///< A set of the features in output_formats.cpp.
  Warnings (*write_lines)(const SkyModel&, const PutLine&);
  Warnings (*write_file)(const SkyModel&, const std::filesystem::path&) = nullptr;
  bool converts_to_j2000 = true;
  void (*require_more)(const Component&) = nullptr;
  std::string (*centre_line)(const Direction&) = nullptr;  ///< To come first, if one is known.
};

/// The one that is named, or else the one that the extension shows. Throws a usage Error if none.
const OutputFormat& output_format(std::string_view name, const std::filesystem::path& output);

std::vector<std::string> output_format_names();

}  // namespace skymodel::io

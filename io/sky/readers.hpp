#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/warning.hpp"
#include "io/sky/formats.hpp"
#include "io/text/line_reader.hpp"
#include "io/text/unit_names.hpp"

// What the readers of all the formats share.

namespace skymodel::io {

/// As far into a text file as detection looks.
inline constexpr std::size_t head_lines = 1000;

std::vector<std::string> read_first_lines(const std::filesystem::path& path);

/// Makes room for the rows of a text file, or refuses too many before they fill the memory.
void reserve_rows(ModelFile& model, const std::filesystem::path& path, char comment_mark);

void reserve_rows(ModelFile& model, std::size_t rows);

/// Validates a component and appends it, or counts it as left out if the options allow that.
void add_component(ModelFile& model, Component&& component, const ModelOptions& options);

/// Warns of any components that were left out, and names the file in its warnings.
void finish_model(ModelFile& model, const std::filesystem::path& path);

/// Notices a file that is cut off in its last row, in formats where rows may be short.
class RowLengths {
 public:
  /// Throws for a row that has no line ending, and fewer cells than every one before it.
  void note(std::size_t cells, bool has_ending);
  void note(const RowLengths& others);

 private:
  std::size_t fewest_ = 0;  ///< 0 until there is a row.
};

/// Notices a comment or a title that names a unit which the numbers are not being read in.
class UnitRemarks {
 public:
  explicit UnitRemarks(std::function<bool(const Unit&)> is_unheeded)
      : is_unheeded_(std::move(is_unheeded)) {}

  void read(std::size_t line, std::string_view text);
  void warn(std::string_view remedy, Warnings& warnings) const;

 private:
  std::function<bool(const Unit&)> is_unheeded_;
  std::size_t first_line_ = 0;
  std::string unit_;
};

/// Throws if a model would have this many components.
void require_room_for(std::size_t components);

/// Warns if a file is named as WSClean names those that it has corrected for the primary beam.
void warn_if_beam_corrected(const std::filesystem::path& path, Warnings& warnings);

/// A warning with the name of its file in front.
Warning about(const std::filesystem::path& path, const Warning& warning);

}  // namespace skymodel::io

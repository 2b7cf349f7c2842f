#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/fail.hpp"
#include "io/sky/model_file.hpp"

// What each format provides to model_file.cpp, which puts the file's name in front of every error
// and warning from them.

namespace skymodel::io {

/// The first lines of a text file, which is as far as detection looks.
using Head = std::span<const std::string>;
std::vector<std::string> read_head(const std::filesystem::path& path);

struct ModelRequest {
  std::filesystem::path path = {};
  ModelOptions options = {};
  int threads = 1;
};

/// True for a faulty header too, so that the error can say what is wrong with it.
bool has_table_header(Head head);
ModelFile read_table(const ModelRequest& request);

bool has_difmap_comments(Head head);
ModelFile read_difmap(const ModelRequest& request);

bool has_format_line(Head head);
ModelFile read_list(const ModelRequest& request);

bool has_cc_table(const std::filesystem::path& path);
ModelFile read_cc(const ModelRequest& request);

/// The name of another program's format, if the file's first bytes or lines show one.
std::optional<std::string_view> foreign_binary_format(std::string_view first_bytes);
std::optional<std::string_view> foreign_text_format(Head head);

/// Makes room for the rows of a text file, or refuses too many before they fill the memory.
void reserve_rows(ModelFile& model, const std::filesystem::path& path, char comment_mark);

/// Validates a component and appends it, or counts it as left out if the options allow that.
void add_component(ModelFile& model, Component&& component, const ModelOptions& options);

/// Notices a file that is cut off in its last row, in formats where rows may be short.
class RowLengths {
 public:
  /// Throws for a row that has no line ending, and fewer cells than every one before it.
  void note(std::size_t cells, bool has_ending);
  void note(const RowLengths& others);

 private:
  std::size_t fewest_ = 0;  ///< 0 until there is a row.
};

/// Throws if a model would have this many components.
void require_room_for(std::size_t components);

/// Warns if a file is named as WSClean names those that it has corrected for the primary beam.
void warn_if_beam_corrected(const std::filesystem::path& path, std::vector<std::string>& warnings);

/// A warning with the name of its file in front.
std::string about(const std::filesystem::path& path, std::string_view remark);

/// Like at_place() with a place such as "line 7", which is formatted only if `work` fails.
template <typename Work>
void at_numbered(std::string_view noun, std::size_t number, Work&& work) {
  try {
    work();
  } catch (const Error& error) {
    fail(error.kind(), "{} {}: {}", noun, number, error.what());
  }
}

}  // namespace skymodel::io

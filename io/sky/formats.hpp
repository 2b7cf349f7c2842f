#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/sky/model_file.hpp"

// The formats of sky models. Each declares its functions here, and has a row in formats.cpp.

namespace skymodel::io {

/// What a file's first bytes show it to be, after any gzip.
enum class FileKind { text, fits, hdf5, archive, folder };

/// What a format is recognised by.
struct FileHead {
  std::filesystem::path path;
  FileKind kind;
  std::vector<std::string> lines = {};  ///< The first lines, if it is text.
};

struct ModelRequest {
  std::filesystem::path path = {};
  ModelOptions options = {};
  int threads = 1;
};

/// It has one of the two readers.
struct ModelFormat {
  std::string_view name;  ///< For --model-format.
  FileKind kind;
  /// Asked only about files of its kind.
  bool (*recognises)(const FileHead&);
  /// Of files that are in this format if none recognises them.
  std::string_view extension = {};
  /// Reads one file or folder. The caller puts its name in front of errors and warnings.
  ModelFile (*read)(const ModelRequest&) = nullptr;
  /// Reads all the files that are in this format, if several can make up one model. It names the
  /// file in each error, and calls finish_model().
  std::vector<ModelFile> (*read_together)(const Paths&, const ModelOptions&) = nullptr;
};

/// The one that the options name, or else the one that the content shows.
const ModelFormat& format_of(const std::filesystem::path& path, const ModelOptions& options);

bool has_format_line(const FileHead& head);
ModelFile read_list(const ModelRequest& request);

/// True for a faulty header too, so that the error can say what is wrong with it.
bool has_table_header(const FileHead& head);
ModelFile read_table(const ModelRequest& request);

bool has_cc_table(const FileHead& head);
ModelFile read_cc(const ModelRequest& request);

bool has_difmap_comments(const FileHead& head);
ModelFile read_difmap(const ModelRequest& request);

std::vector<ModelFile> read_images(const Paths& paths, const ModelOptions& options);

}  // namespace skymodel::io

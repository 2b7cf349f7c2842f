#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/fits/fits_file.hpp"
#include "io/sky/model_file.hpp"

// The formats of sky models. Each declares its functions here, and has a row in formats.cpp.

namespace skymodel::io {

/// What a file's first bytes show it to be, after any gzip.
/// A document is text that may be all one line.
enum class FileKind { text, document, fits, hdf5, archive, folder };

/// What a format is recognised by.
struct FileHead {
  std::filesystem::path path;
  FileKind kind;
  const ModelOptions& options;
  std::string start = {};               ///< The first bytes.
  std::vector<std::string> lines = {};  ///< The first lines, if it is text and no document.
  std::shared_ptr<FitsFile> fits = {};  ///< Open, if it is FITS. Any HDU may be selected.
};

/// Without the lines, and with no FITS file open.
FileHead head_of(const std::filesystem::path& path, const ModelOptions& options);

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
  std::string_view options = {};  ///< Which of those for catalogues it heeds.
  /// Reads all the files that are in this format, if several can make up one model. It names the
  /// file in each error, and calls finish_model().
  std::vector<ModelFile> (*read_together)(const Paths&, const ModelOptions&) = nullptr;
};

/// The one that the options name, or else the one that the content shows.
const ModelFormat& format_of(const std::filesystem::path& path, const ModelOptions& options);

/// Formats overlap, and a file that the older one can read keeps that meaning.
bool is_readable_by(ModelFile (*read)(const ModelRequest&), const FileHead& head);

bool has_format_line(const FileHead& head);
ModelFile read_list(const ModelRequest& request);

/// True for a faulty header too, so that the error can say what is wrong with it.
bool has_table_header(const FileHead& head);
ModelFile read_table(const ModelRequest& request);

bool has_cc_table(const FileHead& head);
ModelFile read_cc(const ModelRequest& request);

bool has_difmap_comments(const FileHead& head);
ModelFile read_difmap(const ModelRequest& request);

bool has_hyperdrive_keys(const FileHead& head);
ModelFile read_hyperdrive(const ModelRequest& request);
bool has_hyperdrive_table(const FileHead& head);
ModelFile read_hyperdrive_fits(const ModelRequest& request);

bool has_ao_mark(const FileHead& head);
ModelFile read_ao(const ModelRequest& request);

bool has_oskar_header(const FileHead& head);
ModelFile read_oskar(const ModelRequest& request);

bool has_tigger_tags(const FileHead& head);
ModelFile read_tigger_html(const ModelRequest& request);
bool has_tigger_format(const FileHead& head);
ModelFile read_tigger_text(const ModelRequest& request);

bool is_skyh5(const FileHead& head);
ModelFile read_skyh5(const ModelRequest& request);

bool has_healpix_table(const FileHead& head);
ModelFile read_healpix(const ModelRequest& request);

bool is_component_list(const FileHead& head);
ModelFile read_component_list(const ModelRequest& request);

bool is_votable(const FileHead& head);
bool has_catalogue_header(const FileHead& head);
bool has_table_alone(const FileHead& head);
ModelFile read_catalogue(const ModelRequest& request);

bool is_casa_image(const FileHead& head);
std::vector<ModelFile> read_images(const Paths& paths, const ModelOptions& options);

}  // namespace skymodel::io

// The table of model formats, and how a file is matched to one.

#include "io/sky/formats.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "io/sky/readers.hpp"
#include "io/text/cells.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr auto any_file = [](const FileHead&) { return true; };

constexpr std::string_view for_spectra = "--ref-freq --default-index";
constexpr std::string_view for_maps = "--ref-freq --default-index --map-unit --map-frame";
constexpr std::string_view for_images = "--ref-freq --map-unit";
constexpr std::string_view for_catalogues = "--ref-freq --default-index --map-frame --columns";

/// The first that recognises a file reads it, so a strict test goes above a loose one.
constexpr auto formats = std::to_array<ModelFormat>({
    {"oskar", FileKind::text, has_oskar_header, ".osm", read_oskar, for_spectra},
    {"tigger", FileKind::document, has_tigger_tags, "", read_tigger_html, for_spectra},
    {"tigger", FileKind::text, has_tigger_format, "", read_tigger_text, for_spectra},
    {"hyperdrive", FileKind::document, has_hyperdrive_keys, ".yaml", read_hyperdrive, for_spectra},
    {"hyperdrive", FileKind::fits, has_hyperdrive_table, "", read_hyperdrive_fits, for_spectra},
    {"ao", FileKind::text, has_ao_mark, "", read_ao, for_spectra},
    {"skyh5", FileKind::hdf5, is_skyh5, "", read_skyh5, "--default-index --map-unit --map-frame"},
    {"healpix", FileKind::fits, has_healpix_table, "", read_healpix, for_maps},
    {"casa", FileKind::folder, is_component_list, "", read_component_list, "--default-index"},
    {"list", FileKind::text, has_format_line, ".skymodel", read_list, "--default-index"},
    {"cc", FileKind::fits, has_cc_table, "", read_cc},
    {"catalogue", FileKind::document, is_votable, "", read_catalogue, for_catalogues},
    {"catalogue", FileKind::text, has_catalogue_header, "", read_catalogue, for_catalogues},
    {"catalogue", FileKind::fits, has_table_alone, "", read_catalogue, for_catalogues},
    {"table", FileKind::text, has_table_header, ".cc", read_table, for_spectra},
    {"difmap", FileKind::text, has_difmap_comments, ".mod", read_difmap},
    {"image", FileKind::fits, any_file, "", nullptr, for_images, read_images},
    {"image", FileKind::folder, is_casa_image, "", nullptr, for_images, read_images},
});

FileKind kind_of(std::string_view start) {
  if (start.starts_with(FitsFile::magic)) return FileKind::fits;
  if (start.starts_with("\x89HDF\r\n")) return FileKind::hdf5;
  const bool archive = start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0");
  return archive ? FileKind::archive : FileKind::text;
}

[[noreturn]] void refuse_format(std::string_view what) {
  fail(ErrorKind::unsupported,
       "this is {}, which skymodel does not read as a model; the formats that it reads are {}",
       what, fmt::join(model_formats(), ", "));
}

/// As in a format line that was copied from a web page.
void refuse_no_break_spaces(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) {
    if (contains(line, "\u00A0") && contains(line, "=") && contains(lower_case(line), "format")) {
      fail(ErrorKind::input, "{} holds a no-break space; make each a plain one", quote(line));
    }
  }
}

/// Of those with this name, or of all. Null if none does.
const ModelFormat* recognised(FileHead& head, std::string_view name = {}) {
  const auto among = [&](FileKind kind) -> const ModelFormat* {
    const auto* const found = std::ranges::find_if(formats, [&](const ModelFormat& it) {
      return it.kind == kind && (name.empty() || it.name == name) && it.recognises(head);
    });
    return found == formats.end() ? nullptr : found;
  };
  if (head.kind == FileKind::fits) head.fits = std::make_shared<FitsFile>(head.path);
  if (head.kind != FileKind::text) return among(head.kind);
  if (const ModelFormat* const format = among(FileKind::document)) return format;
  if (!name.empty()) return nullptr;
  head.lines = read_first_lines(head.path);
  refuse_no_break_spaces(head.lines);
  return among(FileKind::text);
}

std::string extension_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".gz" ? lower_case(path.stem().extension().string()) : extension;
}

const ModelFormat& detect_format(FileHead& head) {
  if (const ModelFormat* const format = recognised(head)) return *format;
  // No program writes an empty model as nothing at all, so this is an error beside others too.
  if (head.kind == FileKind::text && head.lines.empty() && !head.options.allow_empty) {
    fail(cause::empty_model,
         "the file is empty, as a failed write or copy leaves it; make it again, or give "
         "--allow-empty to take it as a model with no components");
  }
  for (const ModelFormat& format : formats) {
    if (head.kind == FileKind::text && !format.extension.empty() &&
        format.extension == extension_of(head.path))
      return format;
  }
  if (head.kind == FileKind::text && head.lines.size() < head_lines &&
      std::ranges::all_of(head.lines,
                          [](auto& it) { return is_empty_row(it) || comment_in(it); })) {
    return *std::ranges::find(formats, "table", &ModelFormat::name);
  }
  if (head.kind == FileKind::folder)
    fail(ErrorKind::input,
         "this is a folder, and no CASA image or component list; name a model file");
  if (head.kind == FileKind::archive) refuse_format("a zip archive or a spreadsheet workbook");
  if (head.kind == FileKind::hdf5)
    refuse_format("an HDF5 file other than skyh5, such as visibilities");
  if (!head.options.columns.empty())
    return *std::ranges::find(formats, "catalogue", &ModelFormat::name);
  fail(ErrorKind::input,
       "cannot tell the model's format: no header such as \"flux deltax deltay\" comes before its "
       "numbers, and it has no Difmap comments; add a header, name it .cc or .mod, or give "
       "--model-format or --columns");
}

}  // namespace

FileHead head_of(const std::filesystem::path& path, const ModelOptions& options) {
  FileHead head = {path, FileKind::folder, options};
  if (std::error_code unreadable; is_directory(path, unreadable)) return head;
  InputFile(path).append_to(head.start, 1 << 16);
  head.kind = kind_of(head.start);
  return head;
}

const ModelFormat& format_of(const std::filesystem::path& path, const ModelOptions& options) {
  const auto* named = std::ranges::find(formats, options.format, &ModelFormat::name);
  if (named == formats.end() && !options.format.empty()) {
    fail(ErrorKind::usage, "the model format {} is unknown; choose one of {}",
         quote(options.format), fmt::join(model_formats(), ", "));
  }
  FileHead head = head_of(path, options);
  if (named == formats.end()) return detect_format(head);
  // One name may cover several forms.
  const auto* const next = named + 1;
  if (next == formats.end() || next->name != named->name) return *named;
  const ModelFormat* const found = recognised(head, named->name);
  return found != nullptr ? *found : next->kind == head.kind ? *next : *named;
}

bool is_readable_by(ModelFile (*read)(const ModelRequest&), const FileHead& head) try {
  read({head.path, head.options});
  return true;
} catch (const Error&) {
  return false;
}

bool is_model_container(const std::filesystem::path& path) try {
  const ModelOptions defaults;
  FileHead head = head_of(path, defaults);
  return (head.kind == FileKind::hdf5 || head.kind == FileKind::folder) &&
         recognised(head) != nullptr;
} catch (const Error&) {
  return path.extension() == ".skyh5";  // Whatever then reads it will say what is wrong.
}

std::vector<std::string> model_formats() {
  std::vector<std::string> names(formats.size());
  std::ranges::transform(formats, names.begin(), &ModelFormat::name);
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace skymodel::io

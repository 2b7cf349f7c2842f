// The table of model formats, and how a file is matched to one.

#include "io/sky/formats.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "io/fits/fits_file.hpp"
#include "io/sky/readers.hpp"
#include "io/text/cells.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr auto any_file = [](const FileHead&) { return true; };

/// The first that recognises a file reads it, so a strict test goes above a loose one.
constexpr auto formats = std::to_array<ModelFormat>({
    {"list", FileKind::text, has_format_line, ".skymodel", read_list},
    {"table", FileKind::text, has_table_header, ".cc", read_table},
    {"cc", FileKind::fits, has_cc_table, "", read_cc},
    {"difmap", FileKind::text, has_difmap_comments, ".mod", read_difmap},
    {"image", FileKind::fits, any_file, "", nullptr, read_images},
});

FileKind kind_of(const std::filesystem::path& path) {
  if (std::error_code unreadable; is_directory(path, unreadable)) return FileKind::folder;
  std::string bytes;
  InputFile(path).append_to(bytes, 16);
  if (bytes.starts_with(FitsFile::magic)) return FileKind::fits;
  if (bytes.starts_with("\x89HDF\r\n")) return FileKind::hdf5;
  const bool archive = bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0");
  return archive ? FileKind::archive : FileKind::text;
}

[[noreturn]] void refuse_format(std::string_view what) {
  fail(ErrorKind::unsupported,
       "this is {}, which skymodel does not read as a model; give a text table, a WSClean or BBS "
       "list, a FITS model image, an AIPS CC table in FITS or a Difmap model",
       what);
}

/// Text formats that have no reader, and would otherwise be mistaken for one that has.
void refuse_unsupported_text(const std::vector<std::string>& lines) {
  for (const std::string& original : lines) {
    std::string line = lower_case(original);
    std::erase_if(line, is_blank);
    if ((line.starts_with("#format=") && contains(line, "ra") && contains(line, "dec")) ||
        line.starts_with("#ra,dec,i,q,u,v,freq0") ||
        (line.starts_with("#ra(deg),dec(deg),i(jy)") && contains(line, "ref.freq."))) {
      refuse_format("an OSKAR sky model");
    }
    if (line.starts_with("#format:") && contains(line, "ra_")) refuse_format("a Tigger sky model");
    if (line.starts_with("source_id") && contains(line, "ra_")) {
      refuse_format("a pyradiosky catalogue");
    }
    if (line.starts_with("comp_type:") || contains(line, "\"comp_type\":")) {
      refuse_format("a hyperdrive source list");
    }
    // As in a format line that was copied from a web page.
    if (contains(line, "\u00A0") && contains(line, "=") &&
        contains(lower_case(original), "format")) {
      fail(ErrorKind::input, "{} holds a no-break space; make each a plain one", quote(original));
    }
  }
}

std::string extension_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".gz" ? lower_case(path.stem().extension().string()) : extension;
}

const ModelFormat& detect_format(const std::filesystem::path& path, bool allow_empty) {
  FileHead head = {path, kind_of(path)};
  if (head.kind == FileKind::text) head.lines = read_first_lines(path);
  // No program writes an empty model as nothing at all, so this is an error beside others too.
  if (head.kind == FileKind::text && head.lines.empty() && !allow_empty) {
    fail(cause::empty_model,
         "the file is empty, as a failed write or copy leaves it; make it again, or give "
         "--allow-empty to take it as a model with no components");
  }
  refuse_unsupported_text(head.lines);
  for (const ModelFormat& format : formats) {
    if (format.kind == head.kind && format.recognises(head)) return format;
  }
  for (const ModelFormat& format : formats) {
    if (format.kind != head.kind || format.extension.empty()) continue;
    if (format.extension == extension_of(path)) return format;
  }
  if (head.kind == FileKind::text && head.lines.size() < head_lines &&
      std::ranges::all_of(head.lines,
                          [](auto& it) { return is_empty_row(it) || comment_in(it); })) {
    return *std::ranges::find(formats, "table", &ModelFormat::name);
  }
  if (head.kind == FileKind::folder) fail(ErrorKind::input, "this is a folder; name a model file");
  if (head.kind == FileKind::archive) refuse_format("a zip archive or a spreadsheet workbook");
  if (head.kind == FileKind::hdf5) {
    refuse_format("an HDF5 file (visibilities, or a pyradiosky skyh5 model)");
  }
  fail(ErrorKind::input,
       "cannot tell the model's format: no header such as \"flux deltax deltay\" comes before its "
       "numbers, and it has no Difmap comments; add a header, name it .cc or .mod, or give "
       "--model-format");
}

}  // namespace

const ModelFormat& format_of(const std::filesystem::path& path, const ModelOptions& options) {
  if (options.format.empty()) return detect_format(path, options.allow_empty);
  const auto found = std::ranges::find(formats, options.format, &ModelFormat::name);
  if (found != formats.end()) return *found;
  fail(ErrorKind::usage, "the model format {} is unknown; choose one of {}", quote(options.format),
       fmt::join(model_formats(), ", "));
}

std::vector<std::string> model_formats() {
  std::vector<std::string> names(formats.size());
  std::ranges::transform(formats, names.begin(), &ModelFormat::name);
  return names;
}

}  // namespace skymodel::io

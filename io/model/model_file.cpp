// The list of model formats, and how a file is matched to one.

#include "io/model/model_file.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/model/fits_file.hpp"
#include "io/model/input_file.hpp"
#include "io/model/parse.hpp"
#include "io/model/readers.hpp"

namespace skymodel::io {
namespace {

/// Files are matched by their first bytes, then by their first lines, and last by extension.
struct Format {
  std::string_view name;
  ModelFile (*read)(const ModelRequest&);
  std::string_view magic = {};
  bool (*recognises)(Head) = nullptr;
  std::string_view extension = {};
};

constexpr auto formats = std::to_array<Format>({
    {.name = "list", .read = read_list, .recognises = has_format_line, .extension = ".skymodel"},
    {.name = "table", .read = read_table, .recognises = has_table_header, .extension = ".cc"},
    {.name = "cc", .read = read_cc, .magic = FitsFile::magic},
    {.name = "difmap", .read = read_difmap, .recognises = has_difmap_comments, .extension = ".mod"},
});

const Format& named_format(std::string_view name) {
  const auto found = std::ranges::find(formats, name, &Format::name);
  if (found != formats.end()) return *found;
  fail(ErrorKind::usage, "the model format {} is unknown; choose one of {}", quote(name),
       fmt::join(model_formats(), ", "));
}

[[noreturn]] void refuse_foreign(std::string_view what) {
  fail(ErrorKind::unsupported,
       "this is {}, which skymodel does not read as a model; give a text table, a WSClean or BBS "
       "list, an AIPS CC table in FITS or a Difmap model",
       what);
}

std::string extension_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".gz" ? lower_case(path.stem().extension().string()) : extension;
}

const Format& detect_format(const std::filesystem::path& path) {
  std::string first_bytes;
  if (!InputFile(path).append_to(first_bytes, 16)) {
    fail(ErrorKind::input, "the file is empty; a model needs at least one component");
  }
  for (const Format& format : formats) {
    if (!format.magic.empty() && first_bytes.starts_with(format.magic)) return format;
  }
  if (const auto foreign = foreign_binary_format(first_bytes)) refuse_foreign(*foreign);

  const std::vector<std::string> head = read_head(path);
  if (const auto foreign = foreign_text_format(head)) refuse_foreign(*foreign);
  for (const Format& format : formats) {
    if (format.recognises != nullptr && format.recognises(head)) return format;
  }
  for (const Format& format : formats) {
    if (!format.extension.empty() && format.extension == extension_of(path)) return format;
  }
  fail(ErrorKind::input,
       "cannot tell the model's format: no header such as \"flux deltax deltay\" comes before its "
       "numbers, and it has no Difmap comments; add a header, name it .cc or .mod, or give "
       "--model-format");
}

}  // namespace

std::vector<std::string> model_formats() {
  std::vector<std::string> names(formats.size());
  std::ranges::transform(formats, names.begin(), &Format::name);
  return names;
}

ModelFile read_model_file(const std::filesystem::path& path, const ModelOptions& options) {
  const std::string place = quote(path.string());
  return at_place(place, [&] {
    const Format& chosen =
        options.format.empty() ? detect_format(path) : named_format(options.format);
    ModelFile model = chosen.read({path, options.cc_version});
    if (model.sky.components.empty()) {
      fail(ErrorKind::input, "the model has no components; check that this is the right file");
    }
    model.path = path;
    model.format = chosen.name;
    for (std::string& warning : model.warnings) warning = fmt::format("{}: {}", place, warning);
    return model;
  });
}

std::vector<ModelFile> read_model_files(const Paths& paths, const ModelOptions& options) {
  std::vector<ModelFile> models;
  for (const auto& path : paths) models.push_back(read_model_file(path, options));
  return models;
}

}  // namespace skymodel::io

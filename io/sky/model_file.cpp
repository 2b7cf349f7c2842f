// The list of model formats, and how a file is matched to one.

#include "io/sky/model_file.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/fits/fits_file.hpp"
#include "io/sky/image/components.hpp"
#include "io/sky/image/overlap.hpp"
#include "io/sky/image/sets.hpp"
#include "io/sky/image/spectra.hpp"
#include "io/sky/readers.hpp"
#include "io/text/input_file.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// Text files are matched by their first lines, and then by extension.
struct Format {
  std::string_view name;
  /// Null for images, which are read together.
  ModelFile (*read)(const ModelRequest&) = nullptr;
  bool (*recognises)(Head) = nullptr;
  std::string_view extension = {};
};

constexpr auto formats = std::to_array<Format>({
    {.name = "list", .read = read_list, .recognises = has_format_line, .extension = ".skymodel"},
    {.name = "table", .read = read_table, .recognises = has_table_header, .extension = ".cc"},
    {.name = "cc", .read = read_cc},
    {.name = "difmap", .read = read_difmap, .recognises = has_difmap_comments, .extension = ".mod"},
    {.name = "image"},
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
       "list, a FITS model image, an AIPS CC table in FITS or a Difmap model",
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
  if (first_bytes.starts_with(FitsFile::magic)) {
    return named_format(has_cc_table(path) ? "cc" : "image");
  }
  if (const auto foreign = foreign_binary_format(first_bytes)) refuse_foreign(*foreign);

  const std::vector<std::string> head = read_head(path);
  if (const auto foreign = foreign_text_format(head)) refuse_foreign(*foreign);
  // A format line that was copied from a web page would otherwise pass for something else.
  for (const std::string& line : head) {
    if (contains(line, "\u00A0") && contains(line, "=") && contains(lower_case(line), "format")) {
      fail(ErrorKind::input, "{} holds a no-break space; make each a plain one", quote(line));
    }
  }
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

/// Does what every format needs once its components are read.
void conclude(ModelFile& model, const std::filesystem::path& path, std::string_view format) {
  model.path = path;
  model.format = format;
  if (!has_components(model)) {
    fail(ErrorKind::input, "the model has no {}components; check that this is the right file",
         model.components_left_out > 0 ? "valid " : "");
  }
  if (model.components_left_out > 0) {
    model.warnings.push_back(fmt::format(
        "{} of its components, with {:.6g} Jy of finite flux, are left out, since they lie off the "
        "sky or hold a value that is not finite",
        model.components_left_out, model.flux_left_out));
  }
  for (std::string& warning : model.warnings) warning = about(path, warning);
}

ImageMark mark_of_images(const ImageSet& set, const ModelOptions& options) {
  ImageMark mark;
  for (const auto& slices : set.slices) {
    for (const ImageSlice& slice : slices) {
      for (const PlaneShare& share : slice.shares) {
        if (share.plane().pixels.filled > 0) mark.planes.insert(share.plane().hash);
      }
    }
  }
  if (options.image_steps) mark.option = "steps";
  if (options.image_order) mark.option = fmt::format("order {}", *options.image_order);
  return mark;
}

ModelFile read_image_set(const ImageSet& set, const ModelOptions& options) {
  ModelFile model = {.image = mark_of_images(set, options), .grid = set.geometry};
  std::vector<Image> layers = load_layers(set, options, model);
  at_place(quote(set.path.string()), [&] {
    add_layers(model, std::move(layers), options);
    conclude(model, set.path, "image");
  });
  model.warnings.insert(model.warnings.begin(), set.warnings.begin(), set.warnings.end());
  return model;
}

}  // namespace

std::optional<Direction> first_origin(const SkyModel& sky) {
  std::optional<Direction> first;
  visit_origins(sky, [&](const std::optional<Direction>& origin) {
    if (!first) first = origin;
  });
  return first;
}

std::vector<std::string> model_formats() {
  std::vector<std::string> names(formats.size());
  std::ranges::transform(formats, names.begin(), &Format::name);
  return names;
}

ModelFile read_model_file(const std::filesystem::path& path, const ModelOptions& options) {
  return std::move(read_model_files({path}, options).front());
}

std::vector<ModelFile> read_model_files(const Paths& paths, const ModelOptions& options,
                                        int threads) {
  std::vector<ModelFile> models;
  std::vector<ImageFile> images;
  for (const auto& path : paths) {
    at_place(quote(path.string()), [&] {
      const Format& format =
          options.format.empty() ? detect_format(path) : named_format(options.format);
      if (format.read == nullptr) {
        // Keeping every file's pixels could take far more memory than their polynomial.
        if (!images.empty()) images.back().sole_plane.reset();
        images.push_back(survey_image(path));
      } else {
        conclude(models.emplace_back(format.read({path, options, threads})), path, format.name);
      }
    });
  }
  if (images.empty() && !models.empty() && (options.image_steps || options.image_order)) {
    models.front().warnings.push_back(
        fmt::format("--image-{} has no effect, since no model is an image",
                    options.image_steps ? "steps" : "order"));
  }
  const std::vector<ImageSet> sets = match_images(images);
  for (const ImageSet& set : sets) models.push_back(read_image_set(set, options));
  warn_of_overlaps(models);
  return models;
}

}  // namespace skymodel::io

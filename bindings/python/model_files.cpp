// Reading a model, choosing from it and writing it.

#include "bindings/python/options.hpp"
#include "bindings/python/pieces.hpp"
#include "core/sky/image.hpp"
#include "core/sky/validate.hpp"
#include "engine/options.hpp"
#include "io/sky/image/components.hpp"
#include "io/sky/selection/selection.hpp"
#include "pipeline/checks/warning_log.hpp"
#include "pipeline/convert.hpp"
#include "pipeline/history/history.hpp"
#include "pipeline/prepare.hpp"

namespace skymodel::python {
namespace {

/// Of None, or of (RA, Dec, frame).
std::optional<Direction> centre_from(nb::handle given) {
  if (given.is_none()) return {};
  const Direction centre = {nb::cast<double>(given[0]), nb::cast<double>(given[1]),
                            value_from<Frame>(given[2], "the frame")};
  at_place("centre", [&] { validate(centre); });
  return centre;
}

std::vector<io::ModelFile> read_files(const io::Paths& paths, nb::dict given) {
  const Keywords keywords(std::move(given));
  const io::ModelOptions options = model_options_from(keywords);
  keywords.require_all_read();
  return without_gil([&] {
    std::vector<io::ModelFile> files = io::read_model_files(paths, options);
    for (const io::ModelFile& file : files) warn_of(file.warnings);
    return files;
  });
}

nb::tuple read_model(const io::Paths& paths, nb::dict options) {
  return tables_and_images(io::joined(read_files(paths, std::move(options))));
}

nb::list read_pieces(const io::Paths& paths, nb::dict options) {
  return pieces_of(read_files(paths, std::move(options)));
}

/// Of the valid components, which are all that can ever have been subtracted.
std::uint64_t fingerprint_of(nb::handle packed) {
  const PackedPieces model(packed);
  return without_gil([&] {
    return io::fingerprint_value(model.unpack({.drop_invalid = true}).at(0), thread_count({}));
  });
}

nb::list select_from(nb::handle packed, nb::handle listed, nb::handle given_centre,
                     bool allow_empty) {
  const PackedPieces model(packed);
  const io::FileOptions options = {.model = {.allow_empty = allow_empty},
                                   .selectors = selectors_from(listed)};
  const std::optional<Direction> centre = centre_from(given_centre);
  return pieces_of(without_gil([&] {
    std::vector<io::ModelFile> files = model.unpack();
    warn_of(io::choose_components(files, options, centre));
    return files;
  }));
}

nb::tuple points_of(nb::handle packed) {
  const PackedPieces model(packed);
  return tables_and_images(without_gil([&] {
    std::vector<io::ModelFile> files = model.unpack();
    for (io::ModelFile& file : files) io::turn_into_points(file);
    return io::joined(std::move(files));
  }));
}

std::size_t count_of(nb::handle packed) {
  const PackedModel model(packed);
  return without_gil([&] { return count_points(model.unpack()); });
}

void write_model(const std::filesystem::path& path, nb::handle packed, nb::handle centre,
                 nb::dict given) {
  const PackedPieces model(packed);
  const Keywords keywords(std::move(given));
  io::Conversion conversion = {.centre = centre_from(centre)};
  keywords.read("output_format", conversion.format);
  keywords.read("drop_patches", conversion.drop_patches);
  keywords.read("apparent_for", conversion.apparent_for);
  io::FileOptions options = file_options_from(keywords);
  options.output = path;
  options.on_coded_warning = {};
  const io::Summary summary =
      without_gil([&] { return io::convert({}, conversion, options, model.unpack()); });
  warn_of(io::warnings_from(summary.warning_codes, summary.warnings));
}

}  // namespace

void bind_model_files(nb::module_& module) {
  module.def("read_model", read_model);
  module.def("read_pieces", read_pieces);
  module.def("fingerprint", fingerprint_of);
  module.def("select", select_from, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("points_of", points_of);
  module.def("count_points", count_of);
  module.def("write_model", write_model, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace skymodel::python

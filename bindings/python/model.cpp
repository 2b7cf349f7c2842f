
#include <map>

#include "bindings/python/arrays.hpp"
#include "bindings/python/options.hpp"
#include "io/sky/model_file.hpp"
#include "pipeline/prepare.hpp"

// Components cross as tables, with a row for each: these columns, and then the spectral terms.

namespace skymodel::python {
namespace {

constexpr std::array column_names = {"flux",
                                     "q",
                                     "u",
                                     "v",
                                     "l",
                                     "m",
                                     "ra",
                                     "dec",
                                     "major",
                                     "minor",
                                     "position_angle",
                                     "reference_frequency",
                                     "rotation_measure",
                                     "band_start",
                                     "band_end"};

template <typename Visit>
void visit_columns(Component& component, Direction& origin, Visit visit) {
  auto& [position, flux, spectrum, shape, name, patch] = component;
  for (double* value :
       {&flux.i, &flux.q, &flux.u, &flux.v, &position.l, &position.m, &origin.ra, &origin.dec,
        &shape.major, &shape.minor, &shape.position_angle, &spectrum.reference_frequency,
        &spectrum.rotation_measure, &spectrum.band_start, &spectrum.band_end}) {
    visit(*value);
  }
  std::ranges::for_each(spectrum.terms, visit);
}

void add_components(nb::handle given, nb::handle span, SkyModel& model) {
  const auto table = view_from<const double, 2>(span);
  const bool absolute = !given.attr("ra").is_none();
  Direction origin = {.frame = attribute<Frame>(given, "frame")};
  Component component = {
      .spectrum = {.law = attribute<SpectralLaw>(given, "law"),
                   .terms = std::vector<double>(table.shape[1] - column_names.size()),
                   .parameter = attribute<StokesParameter>(given, "parameter")},
      .shape = {.kind = attribute<ShapeKind>(given, "shape"),
                .absolute = attribute<bool>(given, "absolute_shape")}};
  using Labels = std::vector<std::string>;
  const auto names = attribute<Labels>(given, "names");
  const auto patches = attribute<Labels>(given, "patches");
  for (std::size_t row = 0; row < table.shape[0]; ++row) {
    if (!names.empty()) component.name = names.at(row);
    if (!patches.empty()) component.patch = patches.at(row);
    std::size_t column = 0;
    visit_columns(component, origin, [&](double& value) { value = table(row, column++); });
    if (absolute) component.position.origin = origin;
    model.components.push_back(component);
  }
}

/// What the rows of one table share.
struct Kind {
  explicit Kind(const Component& component)
      : absolute(component.position.origin.has_value()),
        frame(component.position.origin.value_or(Direction()).frame),
        shape(component.shape.kind),
        absolute_shape(component.shape.absolute),
        law(component.spectrum.law),
        parameter(component.spectrum.parameter),
        terms(component.spectrum.terms.size()) {}

  auto operator<=>(const Kind&) const = default;

  bool absolute;
  Frame frame;
  ShapeKind shape;
  bool absolute_shape;
  SpectralLaw law;
  StokesParameter parameter;
  std::size_t terms;
};

nb::list tables_of(std::vector<Component>& components) {
  struct Table {
    std::vector<double> numbers;
    std::vector<std::string> names;
    std::vector<std::string> patches;
  };
  std::map<Kind, Table> tables;
  for (Component& component : components) {
    if (component.shape.kind == ShapeKind::point) component.shape = {};
    Table& table = tables[Kind(component)];
    table.names.push_back(std::move(component.name));
    table.patches.push_back(std::move(component.patch));
    Direction origin = component.position.origin.value_or(Direction());
    visit_columns(component, origin, [&](double value) { table.numbers.push_back(value); });
  }
  nb::list list;
  for (const auto& [kind, table] : tables) {
    nb::dict fields;
    if (!kind.absolute) fields["ra"] = fields["dec"] = nb::none();
    fields["frame"] = word_for(kind.frame);
    fields["shape"] = word_for(kind.shape);
    fields["absolute_shape"] = kind.absolute_shape;
    fields["law"] = word_for(kind.law);
    fields["parameter"] = word_for(kind.parameter);
    const auto given = [](const std::string& label) { return !label.empty(); };
    if (std::ranges::any_of(table.names, given)) fields["names"] = texts_from(table.names);
    if (std::ranges::any_of(table.patches, given)) fields["patches"] = texts_from(table.patches);
    list.append(nb::make_tuple(fields, bytes_of(table.numbers), kind.terms));
  }
  return list;
}

template <typename Visit>
void visit_fields(Image& image, Visit visit) {
  visit("l", image.corner.l);
  visit("m", image.corner.m);
  visit("step_x", image.step_x);
  visit("step_y", image.step_y);
  visit("reference_frequency", image.reference_frequency);
  visit("frequency_scale", image.frequency_scale);
  visit("band_start", image.band_start);
  visit("band_end", image.band_end);
}

/// `planes` has a list of dense spans for each Stokes parameter.
Image image_from(nb::handle given, nb::handle shape, nb::handle planes) {
  const auto [height, width] = value_from<std::array<std::size_t, 2>>(shape, "the shape");
  Image image = {.width = width, .height = height};
  visit_fields(image, [&]<typename T>(const char* name, T& to) { to = attribute<T>(given, name); });
  if (!given.attr("ra").is_none()) {
    image.corner.origin = {attribute<double>(given, "ra"), attribute<double>(given, "dec"),
                           attribute<Frame>(given, "frame")};
  }
  for (std::size_t parameter = 0; parameter < nb::len(planes); ++parameter) {
    for (const nb::handle plane : planes[parameter]) {
      image.coefficients.at(parameter).push_back(
          std::make_shared<const std::vector<float>>(vector_from<float>(plane)));
    }
  }
  return image;
}

nb::tuple parts_of(Image& image) {
  nb::dict fields;
  visit_fields(image, [&](const char* name, const auto& value) { fields[name] = value; });
  if (const auto& origin = image.corner.origin) {
    fields["ra"] = origin->ra;
    fields["dec"] = origin->dec;
    fields["frame"] = word_for(origin->frame);
  }
  nb::list parameters;
  for (const auto& powers : image.coefficients) {
    nb::list planes;
    for (const Image::Pixels& plane : powers) planes.append(bytes_of(*plane));
    parameters.append(planes);
  }
  return nb::make_tuple(fields, nb::make_tuple(image.height, image.width), parameters);
}

nb::tuple read_model(const io::Paths& paths, nb::dict given) {
  const Keywords keywords(std::move(given));
  const io::ModelOptions options = model_options_from(keywords);
  keywords.require_all_read();
  Warnings warnings;
  SkyModel sky;
  {
    const nb::gil_scoped_release working;
    std::vector<io::ModelFile> files = io::read_model_files(paths, options);
    for (const io::ModelFile& file : files) {
      warnings.insert(warnings.end(), file.warnings.begin(), file.warnings.end());
    }
    sky = io::joined(std::move(files));
  }
  nb::list images;
  for (Image& image : sky.images) images.append(parts_of(image));
  return nb::make_tuple(tables_of(sky.components), images,
                        texts_from(list_of(warnings, &Warning::text)));
}

}  // namespace

SkyModel model_from(nb::handle packed) {
  SkyModel model;
  for (const nb::handle part : packed.attr("tables")) add_components(part[0], part[1], model);
  for (const nb::handle part : packed.attr("images")) {
    model.images.push_back(image_from(part[0], part[1], part[2]));
  }
  return model;
}

void bind_model(nb::module_& module) {
  module.attr("COLUMNS") = column_names;
  module.def("read_model", read_model);
}

}  // namespace skymodel::python

#include "bindings/python/model.hpp"

#include <map>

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

/// What the rows of a Components share.
Component shared_by(nb::handle given, std::size_t columns) {
  Component component = {.spectrum = {.law = attribute<SpectralLaw>(given, "law"),
                                      .terms = std::vector<double>(columns - column_names.size()),
                                      .parameter = attribute<StokesParameter>(given, "parameter")},
                         .shape = {.kind = attribute<ShapeKind>(given, "shape"),
                                   .absolute = attribute<bool>(given, "absolute_shape")}};
  const Direction origin = {.frame = attribute<Frame>(given, "frame")};
  if (!given.attr("ra").is_none()) component.position.origin = origin;
  return component;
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

Image geometry_from(nb::handle given, nb::handle shape) {
  const auto [height, width] = value_from<std::array<std::size_t, 2>>(shape, "the shape");
  Image image = {.width = width, .height = height};
  visit_fields(image, [&]<typename T>(const char* name, T& to) { to = attribute<T>(given, name); });
  if (!given.attr("ra").is_none()) {
    image.corner.origin = {attribute<double>(given, "ra"), attribute<double>(given, "dec"),
                           attribute<Frame>(given, "frame")};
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

}  // namespace

PackedModel::PackedModel(nb::handle packed) {
  using Labels = std::vector<std::string>;
  for (const nb::handle part : packed.attr("tables")) {
    const auto rows = view_from<const double, 2>(part[1]);
    tables_.push_back({shared_by(part[0], rows.shape[1]), rows, attribute<Labels>(part[0], "names"),
                       attribute<Labels>(part[0], "patches")});
  }
  for (const nb::handle part : packed.attr("images")) {
    Planes image = {geometry_from(part[0], part[1])};
    for (std::size_t index = 0; index < image.parameters.size(); ++index) {
      for (const nb::handle plane : part[2][index]) {
        image.parameters.at(index).push_back(view_from<const float, 1>(plane));
      }
    }
    images_.push_back(std::move(image));
  }
}

SkyModel PackedModel::unpack() const {
  SkyModel model;
  for (const Table& table : tables_) {
    for (std::size_t row = 0; row < table.rows.shape[0]; ++row) {
      Component& component = model.components.emplace_back(table.shared);
      if (!table.names.empty()) component.name = table.names.at(row);
      if (!table.patches.empty()) component.patch = table.patches.at(row);
      Direction unused;
      std::optional<Direction>& origin = component.position.origin;
      std::size_t column = 0;
      visit_columns(component, origin ? *origin : unused,
                    [&](double& value) { value = table.rows(row, column++); });
    }
  }
  for (const auto& [geometry, parameters] : images_) {
    Image& image = model.images.emplace_back(geometry);
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      for (const View<const float, 1>& plane : parameters.at(index)) {
        image.coefficients.at(index).push_back(
            std::make_shared<const std::vector<float>>(plane.data, plane.data + plane.shape[0]));
      }
    }
  }
  return model;
}

nb::tuple tables_and_images(SkyModel sky) {
  nb::list images;
  for (Image& image : sky.images) images.append(parts_of(image));
  return nb::make_tuple(tables_of(sky.components), images);
}

void bind_model(nb::module_& module) {
  module.attr("COLUMNS") = column_names;
}

}  // namespace skymodel::python

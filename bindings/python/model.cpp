#include "bindings/python/model.hpp"

#include <map>

#include "io/sky/hyperdrive/parts.hpp"

// Components cross as tables, with a row for each: these columns, and then the spectral terms of I,
// and of Q, U and V if those have their own. The terms of a list are its fluxes.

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
}

using AllTerms = std::array<std::vector<double>, 4>;

AllTerms all_terms_of(const Spectrum& spectrum) {
  AllTerms all = {spectrum.terms};
  if (spectrum.polarised_terms) std::ranges::copy(*spectrum.polarised_terms, all.begin() + 1);
  if (!spectrum.list) return all;
  for (const auto& [i, q, u, v] : spectrum.list->fluxes) {
    for (std::size_t index = 0; const double value : {i, q, u, v}) all.at(index++).push_back(value);
  }
  return all;
}

/// The spectrum has the right number of each, and any list has its frequencies.
void fill_terms(Spectrum& spectrum, const auto& next) {
  std::ranges::generate(spectrum.terms, next);
  if (spectrum.polarised_terms) {
    const auto others = std::make_shared<Spectrum::PolarisedTerms>(*spectrum.polarised_terms);
    for (std::vector<double>& terms : *others) std::ranges::generate(terms, next);
    spectrum.polarised_terms = others;
  }
  if (spectrum.law != SpectralLaw::list) return;
  const auto list = std::make_shared<FluxList>(*std::exchange(spectrum.list, {}));
  AllTerms all = all_terms_of(spectrum);
  for (std::vector<double>& fluxes : all) {
    if (fluxes.empty()) fluxes.resize(all[0].size());
    if (fluxes.size() != all[0].size())
      fail(ErrorKind::usage,
           "a list needs as many polarised_terms of each kind as it has terms, or none");
  }
  for (std::size_t entry = 0; entry < all[0].size(); ++entry)
    list->fluxes.push_back({all[0][entry], all[1][entry], all[2][entry], all[3][entry]});
  spectrum.terms.clear();
  spectrum.polarised_terms.reset();
  spectrum.list = list;
}

using ShapeletRows = std::vector<std::array<double, 3>>;

/// What the rows of a Components share.
Component shared_by(nb::handle given) {
  Component component = {
      .spectrum = {.law = attribute<SpectralLaw>(given, "law"),
                   .terms = std::vector<double>(nb::len(nb::object(given.attr("terms")))),
                   .parameter = attribute<StokesParameter>(given, "parameter")},
      .shape = {.kind = attribute<ShapeKind>(given, "shape"),
                .absolute = attribute<bool>(given, "absolute_shape"),
                .projected = attribute<bool>(given, "projected_shape")}};
  if (const nb::object others = given.attr("polarised_terms"); !others.is_none()) {
    const auto zeros = [&](int index) {
      return std::vector<double>(nb::len(nb::object(others[index])));
    };
    component.spectrum.polarised_terms = std::make_shared<Spectrum::PolarisedTerms>(
        Spectrum::PolarisedTerms{zeros(0), zeros(1), zeros(2)});
  }
  if (component.spectrum.law == SpectralLaw::list) {
    component.spectrum.list =
        std::make_shared<FluxList>(FluxList{attribute<std::vector<double>>(given, "frequencies"),
                                            {},
                                            attribute<Interpolation>(given, "interpolation")});
  }
  std::vector<ShapeletTerm> terms;
  for (const auto [n1, n2, value] : attribute<ShapeletRows>(given, "shapelet_terms"))
    terms.push_back(io::shapelet_term(n1, n2, value));
  if (!terms.empty())
    component.shape.terms = std::make_shared<std::vector<ShapeletTerm>>(std::move(terms));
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
        projected_shape(component.shape.projected),
        polarised_terms(component.spectrum.list || component.spectrum.polarised_terms) {
    std::ranges::transform(all_terms_of(component.spectrum), terms.begin(),
                           &std::vector<double>::size);
    if (const auto& list = component.spectrum.list)
      std::tie(frequencies, interpolation) = std::tie(list->frequencies, list->interpolation);
    if (!component.shape.terms) return;
    for (const auto [n1, n2, value] : *component.shape.terms)
      shapelet_terms.push_back({1.0 * n1, 1.0 * n2, value});
  }

  auto operator<=>(const Kind&) const = default;

  bool absolute;
  Frame frame;
  ShapeKind shape;
  bool absolute_shape;
  SpectralLaw law;
  StokesParameter parameter;
  bool projected_shape;
  bool polarised_terms;
  std::array<std::size_t, 4> terms = {};
  std::vector<double> frequencies;
  Interpolation interpolation = {};
  ShapeletRows shapelet_terms;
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
    for (const auto& terms : all_terms_of(component.spectrum))
      std::ranges::copy(terms, std::back_inserter(table.numbers));
  }
  nb::list list;
  for (const auto& [kind, table] : tables) {
    nb::dict fields;
    if (!kind.absolute) fields["ra"] = fields["dec"] = nb::none();
    fields["frame"] = word_for(kind.frame);
    fields["shape"] = word_for(kind.shape);
    fields["absolute_shape"] = kind.absolute_shape;
    fields["projected_shape"] = kind.projected_shape;
    fields["shapelet_terms"] = kind.shapelet_terms;
    fields["frequencies"] = kind.frequencies;
    fields["interpolation"] = word_for(kind.interpolation);
    fields["law"] = word_for(kind.law);
    fields["parameter"] = word_for(kind.parameter);
    const auto given = [](const std::string& label) { return !label.empty(); };
    if (std::ranges::any_of(table.names, given)) fields["names"] = texts_from(table.names);
    if (std::ranges::any_of(table.patches, given)) fields["patches"] = texts_from(table.patches);
    list.append(nb::make_tuple(
        fields, bytes_of(table.numbers),
        std::vector(kind.terms.begin(), kind.terms.begin() + (kind.polarised_terms ? 4 : 1))));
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
    tables_.push_back({shared_by(part[0]), rows, attribute<Labels>(part[0], "names"),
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
      fill_terms(component.spectrum, [&] { return table.rows(row, column++); });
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

#include "pipeline/selection.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "core/polarisation.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"

namespace skymodel::io {
namespace {

std::string list_of(const std::vector<Field>& fields) {
  constexpr std::size_t most = 30;
  std::string list;
  for (std::size_t index = 0; index < std::min(most, fields.size()); ++index) {
    list += (index > 0 ? ", " : "") + to_string(fields[index]);
  }
  return fields.size() > most ? list + ", and more that `skymodel info` lists" : list;
}

std::vector<const Field*> choose_fields(const std::vector<Field>& all, const std::string& wanted) {
  if (wanted.empty() && all.size() > 1) {
    fail(ErrorKind::input,
         "there are {} fields, so say which gets the model with --field NAME, ID or all: {}",
         all.size(), list_of(all));
  }
  const bool every = wanted.empty() || wanted == "all";
  std::vector<const Field*> fields;
  bool by_id = false;
  for (const Field& field : all) {
    const bool has_id = std::to_string(field.id) == wanted;
    if (every || has_id || field.name == wanted) fields.push_back(&field);
    by_id |= has_id;
  }
  if (fields.empty()) {
    fail(ErrorKind::input, "no field with rows is called {}; there are {}", quote(wanted),
         list_of(all));
  }
  if (!every && fields.size() > 1) {
    fail(ErrorKind::input, "--field {} could mean {} or {}; give the {} of the one you mean",
         quote(wanted), to_string(*fields[0]), to_string(*fields[1]), by_id ? "name" : "id");
  }
  return fields;
}

}  // namespace

Selection::Selection(const Description& file, const std::string& field,
                     std::optional<PolConvention> requested)
    : description(file),
      convention(requested.value_or(file.convention.value_or(PolConvention::average))),
      fields(at_place(file.path.string(), [&] { return choose_fields(file.fields, field); })),
      chosen(file.fields.size()) {
  for (const Field* each : fields) {
    if (each->phasing != Phasing::fixed && each->phasing != Phasing::moving) {
      fail(ErrorKind::unsupported,
           "{}: field {} is {}, and skymodel needs rows that are phased to a direction on the sky; "
           "phase them first, for instance with pyuvdata",
           file.path.string(), to_string(*each), to_string(each->phasing));
    }
    chosen[each - file.fields.data()] = true;
    rows += each->rows;
    cells += each->cells;
  }
  for (const Band& band : file.bands) {
    lowest_frequency = std::min(lowest_frequency, std::ranges::min(band.frequencies));
    highest_frequency = std::max(highest_frequency, std::ranges::max(band.frequencies));
  }
}

void Selection::require_predictable(const ModelFile& model) const {
  const auto& components = model.sky.components;
  const bool absolute = std::ranges::any_of(
      components, [](const Component& each) { return each.position.origin.has_value(); });
  const bool polarised = std::ranges::any_of(
      components, [](const Component& each) { return is_polarised(each.flux); });

  at_place(model.path.string(), [&] {
    if (polarised && !description.odd_feeds.empty()) {
      fail(ErrorKind::unsupported, "a polarised model cannot be predicted for {}, where {}",
           description.path.string(), description.odd_feeds);
    }
    std::optional<Frame> checked;
    for (const Field* field : fields) {
      if (absolute && !field->centre) {
        fail(ErrorKind::unsupported,
             "its positions are absolute, but field {} of {} has {}; give the model as offsets",
             to_string(*field), description.path.string(),
             field->phasing == Phasing::moving ? "a moving phase centre"
                                               : "its centre in the frame " + quote(field->frame));
      }
      const Frame frame = field->centre.value_or(Direction{}).frame;
      if (std::exchange(checked, frame) == frame) continue;
      validate(model.sky, {field->centre, {lowest_frequency, highest_frequency}});
    }
  });
}

Observation Selection::observation(std::size_t field, std::size_t band) const {
  return {description.fields[field].centre, description.bands[band].frequencies,
          description.bands[band].correlations, convention};
}

std::string to_string(const Field& field) {
  return fmt::format("{} {}", field.id, quote(field.name));
}

std::string_view to_string(Phasing phasing) {
  constexpr std::array names = {"sidereal", "moving", "a drift scan", "unprojected", "near-field"};
  return names.at(static_cast<std::size_t>(phasing));
}

std::string_view to_string(PolConvention convention) {
  return convention == PolConvention::sum ? "sum" : "avg";
}

}  // namespace skymodel::io

#include <algorithm>
#include <charconv>

#include <nlohmann/json.hpp>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/hdf5/dataset.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/uvh5/header.hpp"

namespace skymodel::io::uvh5 {
namespace {

using hdf5::Dataset;

const std::string catalogue_path = "Header/phase_center_catalog";

/// A phase centre in the file's own terms, from any of the three ways of storing it.
struct Entry {
  int id = 0;
  std::string name = {};
  std::string type = {};
  std::string frame = {};
  double lon = 0;
  double lat = 0;
  std::optional<double> epoch = {};
  bool proper_motion = false;
  double parsecs = 0;
};

std::optional<double> optional_number(hid_t file, const std::string& path) {
  if (!hdf5::exists(file, path)) return {};
  return Dataset(file, path).scalar<double>();
}

Entry entry_from_group(hid_t file, const std::string& key) {
  const std::string prefix = catalogue_path + "/" + key + "/cat_";
  Entry entry;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), entry.id);
  if (error != std::errc() || end != key.data() + key.size()) {
    fail(ErrorKind::input, "{} has the member {}, which is not an id", catalogue_path, quote(key));
  }
  entry.name = Dataset(file, prefix + "name").string();
  entry.type = Dataset(file, prefix + "type").string();
  entry.frame = hdf5::optional_text(file, prefix + "frame");
  if (entry.type != "sidereal" && entry.type != "driftscan") return entry;
  entry.lon = Dataset(file, prefix + "lon").scalar<double>();
  entry.lat = Dataset(file, prefix + "lat").scalar<double>();
  entry.epoch = optional_number(file, prefix + "epoch");
  entry.parsecs = optional_number(file, prefix + "dist").value_or(0);
  entry.proper_motion = std::abs(optional_number(file, prefix + "pm_ra").value_or(0)) > 0 ||
                        std::abs(optional_number(file, prefix + "pm_dec").value_or(0)) > 0;
  return entry;
}

Entry entry_from_json(const std::string& name, const std::string& text) try {
  const auto json = nlohmann::json::parse(text);
  const auto has = [&](const char* key) { return json.contains(key) && !json[key].is_null(); };
  Entry entry = {.id = json.at("cat_id"), .name = name, .type = json.at("cat_type")};
  if (has("cat_frame")) entry.frame = json["cat_frame"];
  if (entry.type != "sidereal" && entry.type != "driftscan") return entry;
  entry.lon = json.at("cat_lon");
  entry.lat = json.at("cat_lat");
  if (has("cat_epoch")) entry.epoch = json["cat_epoch"].get<double>();
  if (has("cat_dist")) entry.parsecs = json["cat_dist"];
  for (const char* key : {"cat_pm_ra", "cat_pm_dec"}) {
    entry.proper_motion |= has(key) && json[key] != 0;
  }
  return entry;
} catch (const nlohmann::json::exception& error) {
  fail(ErrorKind::input, "{}: the entry {} is damaged: {}", catalogue_path, quote(name),
       error.what());
}

/// Before version 1.1 there was one centre. Like pyuvdata, take any unknown type as unphased.
Entry entry_from_phase_type(hid_t file) {
  Entry entry = {.name = hdf5::optional_text(file, "Header/object_name"), .type = "unprojected"};
  if (Dataset(file, "Header/phase_type").string() != "phased") return entry;
  entry.type = "sidereal";
  entry.frame = hdf5::optional_text(file, "Header/phase_center_frame");
  entry.lon = Dataset(file, "Header/phase_center_ra").scalar<double>();
  entry.lat = Dataset(file, "Header/phase_center_dec").scalar<double>();
  entry.epoch = optional_number(file, "Header/phase_center_epoch");
  return entry;
}

Phasing phasing_of(const Entry& entry) {
  // At a megaparsec the parallax is a microarcsecond.
  const bool moves = entry.proper_motion || (entry.parsecs > 0 && entry.parsecs < 1e6);
  if (entry.type == "sidereal") return moves ? Phasing::moving : Phasing::fixed;
  if (entry.type == "ephem") return Phasing::moving;
  if (entry.type == "driftscan") return Phasing::drift_scan;
  if (entry.type == "unprojected" || entry.type == "unphased") return Phasing::unprojected;
  if (entry.type == "near_field") return Phasing::near_field;
  fail(ErrorKind::unsupported, "its type {} is unknown", quote(entry.type));
}

Field field_from(const Entry& entry) {
  return at_place(fmt::format("phase centre {} in the Header", entry.id), [&] {
    Field field = {entry.id, entry.name, phasing_of(entry), lower_case(entry.frame)};
    if (field.phasing == Phasing::fixed) {
      set_centre(field, field.frame, entry.epoch, entry.lon, entry.lat);
    } else if (field.phasing == Phasing::drift_scan) {
      if (!std::isfinite(entry.lon) || !(std::abs(entry.lat) <= pi / 2 + 1e-7)) {
        fail(ErrorKind::input, "its azimuth and elevation are {} and {} radians", entry.lon,
             entry.lat);
      }
      field.azimuth = entry.lon;
      field.elevation = entry.lat;
    }
    return field;
  });
}

std::vector<Field> read_catalogue(hid_t file) {
  const hdf5::Handle group(H5Gopen2(file, catalogue_path.c_str(), H5P_DEFAULT),
                           "open " + catalogue_path);
  const std::vector<std::string> keys = hdf5::members(group);
  if (keys.size() > limits::fields) {
    fail(ErrorKind::input, "{} has {} entries; the limit is {}", catalogue_path, keys.size(),
         limits::fields);
  }
  std::vector<Field> fields;
  for (const std::string& key : keys) {
    const hdf5::Handle member(H5Oopen(group, key.c_str(), H5P_DEFAULT), "open " + catalogue_path);
    fields.push_back(field_from(H5Iget_type(member) == H5I_GROUP
                                    ? entry_from_group(file, key)
                                    : entry_from_json(key, Dataset(group, key).string())));
  }
  std::ranges::sort(fields, {}, &Field::id);
  return fields;
}

}  // namespace

std::vector<Field> read_fields(hid_t file, std::size_t rows) {
  std::vector<Field> fields = hdf5::exists(file, catalogue_path)
                                  ? read_catalogue(file)
                                  : std::vector{field_from(entry_from_phase_type(file))};
  if (fields.size() == 1 && !hdf5::exists(file, field_ids_path)) {
    fields.front().rows = rows;
    return fields;
  }

  const Dataset dataset(file, field_ids_path);
  dataset.require_shape({rows}, "Nblts");
  constexpr std::size_t step = 1 << 16;
  std::vector<std::int64_t> ids;
  for (std::size_t first = 0; first < rows; first += step) {
    dataset.read_rows(first, std::min(step, rows - first), ids);
    for (const std::int64_t id : ids) fields[index_of_field(fields, id)].rows += 1;
  }
  std::erase_if(fields, [](const Field& field) { return field.rows == 0; });
  return fields;
}

std::size_t index_of_field(const std::vector<Field>& fields, std::int64_t id) {
  const auto found = std::ranges::lower_bound(fields, id, {}, &Field::id);
  if (found == fields.end() || found->id != id) {
    fail(ErrorKind::input, "{} has the id {}, which is not in {}", field_ids_path, id,
         catalogue_path);
  }
  return found - fields.begin();
}

}  // namespace skymodel::io::uvh5

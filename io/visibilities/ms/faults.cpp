#include <cmath>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/antennas.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/ms/header.hpp"

// The keywords and columns of the standard that would change the model, and are not applied.

namespace skymodel::io::ms {
namespace {

std::string frame_label(const Column& column) {
  const std::vector<std::string> names = column.keyword("MEASINFO", "Ref");
  return names.empty() ? "" : names.front();
}

bool is_among(const std::string& label, std::initializer_list<std::string_view> names) {
  return is_one_of(lower_case(label), names);
}

double largest_in(const Table& table, const std::string& name) {
  if (!table.has(name)) return 0;
  const Column column = table[name];
  double largest = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const double value : column.numbers(row)) largest = std::fmax(largest, std::abs(value));
  }
  return largest;
}

double largest_in(const Table& set, const std::string& subtable, const std::string& name) {
  const auto folder = set.subtable(subtable);
  return folder ? largest_in(Table::open(*folder), name) : 0;
}

bool is_frame_of(const std::string& label, const Field& field) {
  if (!field.centre) return lower_case(label) == lower_case(field.frame);
  return field.centre->frame == Frame::j2000 ? is_among(label, {"j2000", "icrs"})
                                             : is_among(label, {"b1950", "b1950_vla"});
}

/// UVW has one label for all fields, and many writers make it J2000 whatever those are.
bool may_be_mere_label(const std::string& label, const Table& fields) {
  bool found = is_among(label, {"j2000", "icrs"});
  for (std::size_t row = 0; row < fields.rows() && !found; ++row) {
    if_readable([&] { found = is_frame_of(label, read_field(fields, row)); });
  }
  return found;
}

void check_uvw_frame(const std::string& label, const Table& fields, Description& description) {
  // ITRF is what casacore writes unless it is told better, and means nothing.
  if (is_among(label, {"", "itrf"})) return;
  std::vector<Field*> others;
  for (Field& field : description.fields) {
    if (field.centre && !is_frame_of(label, field)) others.push_back(&field);
  }
  if (others.empty()) return;
  if (may_be_mere_label(label, fields)) {
    description.warnings.push_back(warning(
        "uvw-frame",
        "UVW is labelled {} and field {} is in {}; each field's UVW are taken to be in its own "
        "frame. If they are not, compute them again, as CASA's fixvis does",
        quote(label), others.front()->id, quote(others.front()->frame)));
    return;
  }
  for (Field* field : others) {
    field->fault = fmt::format(
        "UVW is in the frame {} and PHASE_DIR in {}, whose north is another way; compute UVW again "
        "in the field's frame, as CASA's fixvis does, or correct its MEASINFO if that is wrong",
        quote(label), quote(field->frame));
  }
}

std::string offset_fault(const Table& set, Description& description) {
  const double offset =
      std::max({largest_in(set, "FREQ_OFFSET"), largest_in(set, "SPECTRAL_WINDOW", "FREQ_OFFSET"),
                largest_in(set, "FREQ_OFFSET", "OFFSET")});
  double lowest = INFINITY;
  for (const SpectralSetup& setup : description.setups) {
    lowest = std::min(lowest, std::ranges::min(setup.frequencies));
  }
  if (tolerate_frequency_offset(offset, lowest, "FREQ_OFFSET", description.warnings)) return {};
  return fmt::format(
      "FREQ_OFFSET moves the frequencies up to {:g} Hz from CHAN_FREQ; move it into those, in a "
      "window for each offset",
      offset);
}

std::string measure_fault(const Table& set, const Table& fields) {
  const Column times = set["TIME"];
  const Column uvw = set["UVW"];
  const Table windows = Table::open(set.subtable("SPECTRAL_WINDOW").value());
  for (const Column& column : {times, uvw, fields["PHASE_DIR"], windows["CHAN_FREQ"]}) {
    for (const char* key : {"RefOffMsr", "RefOffCol"}) {
      if (!column.has_keyword("MEASINFO", key)) continue;
      return fmt::format("{} is relative to an offset (MEASINFO.{}); add that to its values",
                         column.name(), key);
    }
  }
  for (const Column& column : {times, uvw}) {
    if (!column.has_keyword("MEASINFO", "VarRefCol")) continue;
    return fmt::format("{} has a frame for each row (MEASINFO.VarRefCol); convert it to one",
                       column.name());
  }
  if (!seconds_ahead_of_tai(times) &&
      !is_among(frame_label(times), {"", "utc", "ut1", "ut", "ut2"})) {
    return fmt::format("TIME is in {}; convert it to UTC, TAI or TT", quote(frame_label(times)));
  }
  return {};
}

std::string set_fault(const Table& set, const Table& fields) {
  if (largest_in(set, "UVW2") > 0) {
    return "UVW2 shows that its rows are triple products, and not the visibilities of baselines";
  }
  for (const char* name : {"WSCLEAN_DL", "WSCLEAN_DM"}) {
    const std::vector<std::string> shift = fields.keyword(name);
    if (shift.empty() || is_among(shift.front(), {"0", "-0"})) continue;
    return fmt::format(
        "the keyword {} of FIELD says that chgcentre -shiftback moved the data's centre away from "
        "PHASE_DIR; run chgcentre again without -shiftback",
        name);
  }
  return measure_fault(set, fields);
}

}  // namespace

void find_faults(const Table& set, const Table& fields, Description& description) {
  std::string of_all = offset_fault(set, description);
  if (of_all.empty()) of_all = set_fault(set, fields);
  for (Field& field : description.fields) field.fault = of_all;
  if (of_all.empty()) check_uvw_frame(frame_label(set["UVW"]), fields, description);
}

std::string disagreement_of(const Table& part, const Table& set) {
  constexpr std::array<std::pair<const char*, const char*>, 5> deciding = {
      {{"DATA_DESCRIPTION", "SPECTRAL_WINDOW_ID"},
       {"DATA_DESCRIPTION", "POLARIZATION_ID"},
       {"SPECTRAL_WINDOW", "CHAN_FREQ"},
       {"POLARIZATION", "CORR_TYPE"},
       {"FIELD", "PHASE_DIR"}}};
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  for (const auto& [subtable, name] : deciding) {
    const auto folder = part.subtable(subtable);
    const std::filesystem::path used = set.subtable(subtable).value();
    if (!folder || equivalent(*folder, used)) continue;
    const Table own = Table::open(*folder);
    const Table shared = Table::open(used);
    const Column own_column = own[name];
    const Column shared_column = shared[name];
    for (std::size_t row = 0; row < std::min(own.rows(), shared.rows()); ++row) {
      if (std::ranges::equal(own_column.numbers(row), shared_column.numbers(row), same)) continue;
      return fmt::format(
          "the part {} has another {} in row {} of {} than the first part, whose subtables stand "
          "for all; give the parts as separate sets",
          part.folder().string(), name, row, subtable);
    }
  }
  return {};
}

std::optional<double> seconds_ahead_of_tai(const Column& times) {
  constexpr double terrestrial_time = 32.184;
  const std::string label = frame_label(times);
  if (is_among(label, {"tai", "iat"})) return 0;
  // TDB is within 2 ms of it.
  if (is_among(label, {"tdt", "tt", "et", "tdb"})) return terrestrial_time;
  return {};
}

}  // namespace skymodel::io::ms

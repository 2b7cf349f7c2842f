#include <algorithm>
#include <array>
#include <span>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/visibilities/antennas.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/ms/header.hpp"

namespace skymodel::io::ms {
namespace {

/// casacore's own codes, for a table that does not list them. Those from 32 are bodies.
constexpr std::array<std::string_view, 22> sky_frames = {
    "J2000",     "JMEAN",     "JTRUE",    "APP",    "B1950",   "B1950_VLA", "BMEAN", "BTRUE",
    "GALACTIC",  "HADEC",     "AZEL",     "AZELSW", "AZELGEO", "AZELSWGEO", "JNAT",  "ECLIPTIC",
    "MECLIPTIC", "TECLIPTIC", "SUPERGAL", "ITRF",   "TOPO",    "ICRS"};
constexpr std::size_t first_body = 32;
constexpr std::array<std::string_view, 11> bodies = {"MERCURY", "VENUS",  "MARS",    "JUPITER",
                                                     "SATURN",  "URANUS", "NEPTUNE", "PLUTO",
                                                     "SUN",     "MOON",   "COMET"};

std::string frame_of_code(const Column& directions, int code) {
  const std::vector<std::string> codes = directions.keyword("MEASINFO", "TabRefCodes");
  const std::vector<std::string> names = directions.keyword("MEASINFO", "TabRefTypes");
  const std::size_t listed = std::ranges::find(codes, std::to_string(code)) - codes.begin();
  if (listed < codes.size() && listed < names.size()) return names[listed];
  const auto index = static_cast<std::size_t>(code);
  if (codes.empty() && index < sky_frames.size()) return std::string(sky_frames[index]);
  if (codes.empty() && index - first_body < bodies.size()) {
    return std::string(bodies[index - first_body]);
  }
  return fmt::format("code {}", code);
}

std::string frame_of(const Table& fields, const Column& directions, std::size_t row) {
  if (const auto varying = directions.keyword("MEASINFO", "VarRefCol"); !varying.empty()) {
    const Column frames = fields[varying.front()];
    return frames.holds_text() ? frames.text(row) : frame_of_code(directions, frames.integer(row));
  }
  const auto fixed = directions.keyword("MEASINFO", "Ref");
  return fixed.empty() ? "J2000" : fixed.front();
}

/// Whether a constant direction in this frame moves among the stars.
bool moves(std::string_view frame) {
  return frame.starts_with("AZEL") || frame == "HADEC" || frame == "ITRF" ||
         std::ranges::count(bodies, frame) > 0;
}

}  // namespace

Field field_at(const Table& fields, const std::string& column, std::size_t row) {
  const Column directions = fields[column];
  const std::vector<double> terms = directions.numbers(row);
  if (terms.size() < 2) fail(ErrorKind::input, "{} has no direction", column);
  const std::string frame = frame_of(fields, directions, row);
  Field field = {.id = static_cast<int>(row), .name = fields["NAME"].text(row)};

  const std::size_t order = std::max(fields["NUM_POLY"].integer(row), 0);
  const auto rates = std::span(terms).first(std::min(terms.size(), 2 * (order + 1))).subspan(2);
  const bool drifts = std::ranges::any_of(rates, [](double rate) { return rate != 0; });
  const bool ephemeris = fields.has("EPHEMERIS_ID") && fields["EPHEMERIS_ID"].integer(row) >= 0;
  if (drifts || ephemeris || moves(frame)) {
    field.phasing = Phasing::moving;
  } else {
    const std::string name = lower_case(frame);
    const double scale = directions.factor_to("rad");
    set_centre(field,
               name == "j2000"   ? "fk5"
               : name == "b1950" ? "fk4"
                                 : name,
               {}, terms[0] * scale, terms[1] * scale);
  }
  field.frame = frame;
  return field;
}

Field read_field(const Table& fields, std::size_t row) {
  return field_at(fields, "PHASE_DIR", row);
}

std::vector<std::string> other_field_names(const Table& set, const std::vector<Field>& shown) {
  const Table fields = Table::open(set.subtable("FIELD").value());
  const Column column = fields["NAME"];
  std::vector<std::string> names;
  for (std::size_t row = 0; row < fields.rows(); ++row) {
    if (std::ranges::binary_search(shown, static_cast<int>(row), {}, &Field::id)) continue;
    names.push_back(column.text(row));
  }
  return names;
}

/// The POINTING table is often empty, and rephasing leaves the delay centre where it was.
void read_pointing(const Table& fields, Field& field) {
  if_readable([&] {
    const std::optional<Direction> delay_centre = field_at(fields, "DELAY_DIR", field.id).centre;
    if (delay_centre) field.pointing = stated_pointing(*delay_centre);
  });
}

}  // namespace skymodel::io::ms

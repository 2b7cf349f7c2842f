// OSKAR's sky models, with fixed or named columns. A row is put in the terms of a BBS list.

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/sky/component_parts.hpp"
#include "io/sky/list/format.hpp"
#include "io/sky/readers.hpp"
#include "io/text/cells.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// How a column's numbers differ from those of its field in a list.
enum class OskarValue { same, degrees, semi_axis, curvature, line_width };

struct OskarName {
  std::string_view spellings;  ///< In lower case. One that ends in * may go on.
  ListField field;
  OskarValue value = OskarValue::same;
};

// The first that matches counts.
constexpr auto oskar_names = std::to_array<OskarName>({
    {"name", ListField::name},
    {"patch", ListField::patch},
    {"ra", ListField::ra},
    {"dec", ListField::dec},
    {"rad ra_deg", ListField::ra, OskarValue::degrees},
    {"decd dec_deg", ListField::dec, OskarValue::degrees},
    {"i i_* stokesi stokes_i* int_flux* fint*", ListField::i},
    {"q q_* stokesq stokes_q*", ListField::q},
    {"u u_* stokesu stokes_u*", ListField::u},
    {"v v_* stokesv stokes_v*", ListField::v},
    {"referencefreq* reference_freq* reffreq* ref_freq*", ListField::reference_frequency},
    {"spectralindex spectral_index spec_idx alpha*", ListField::spectral_index},
    {"logarithmicsi log_spec_idx", ListField::logarithmic_si},
    {"maj*", ListField::major_axis},
    {"min*", ListField::minor_axis},
    {"semimajoraxis semi_maj* a a_*", ListField::major_axis, OskarValue::semi_axis},
    {"semiminoraxis semi_min* b b_*", ListField::minor_axis, OskarValue::semi_axis},
    {"orientation positionangle pos_ang* pa pa_*", ListField::orientation},
    {"rotationmeasure rot_meas* rm*", ListField::rotation_measure},
    {"polarizationangle polarisationangle pol_ang*", ListField::polarization_angle,
     OskarValue::degrees},
    {"polarizedfraction polarisedfraction pol_frac*", ListField::polarized_fraction},
    {"referencewavelength reference_wave* ref_wave*", ListField::reference_wavelength},
    {"spectralcurvature spectral_curv* spec_curv*", ListField::other, OskarValue::curvature},
    {"linewidth line_width*", ListField::other, OskarValue::line_width},
});

struct OskarColumn {
  std::string name;
  const OskarName* meaning;  ///< Null if it is unknown.
  std::string fallback;
};

/// Blanks, or one comma, part the values. Quotes and brackets hide both, and # ends the line.
std::vector<std::string_view> oskar_values(std::string_view line) {
  std::vector<std::string_view> values;
  for (line = trim(line); !line.empty() && !line.starts_with('#');) {
    std::size_t end = 0;
    for (; end < line.size() && !contains(" \t,#", line.substr(end, 1)); ++end) {
      if (!contains("\"'[", line.substr(end, 1))) continue;
      end = line.find(line[end] == '[' ? ']' : line[end], end + 1);
      if (end == std::string_view::npos)
        fail(ErrorKind::input, "{} has an unmatched quote or bracket", quote(line));
    }
    const std::string_view value = line.substr(0, end);
    values.push_back(enclosed_by("\"\"", value).value_or(enclosed_by("''", value).value_or(value)));
    line = trim(line.substr(end));
    if (line.starts_with(',')) line = trim(line.substr(1));
  }
  while (!values.empty() && values.back().empty()) values.pop_back();
  return values;
}

std::vector<OskarColumn> oskar_columns(std::string_view names) {
  std::vector<OskarColumn> columns;
  for (const std::string_view value : oskar_values(names)) {
    const std::size_t equals = std::min(value.find('='), value.size());
    const std::string name = lower_case(value.substr(0, equals));
    const auto* const found = std::ranges::find_if(oskar_names, [&](const OskarName& it) {
      return std::ranges::any_of(split_words(it.spellings), [&](std::string_view spelling) {
        return spelling.ends_with('*') ? name.starts_with(spelling.substr(0, spelling.size() - 1))
                                       : name == spelling;
      });
    });
    const auto fallback = oskar_values(value.substr(std::min(equals + 1, value.size())));
    columns.push_back({std::string(value.substr(0, equals)),
                       found == oskar_names.end() ? nullptr : found,
                       std::string(fallback.empty() ? "" : fallback.front())});
    const auto is_alike = [&](const OskarColumn& it) {
      return it.meaning != nullptr && it.meaning->field == found->field &&
             (found->field != ListField::other || it.meaning == found);
    };
    if (found != oskar_names.end() && std::ranges::count_if(columns, is_alike) > 1) {
      fail(ErrorKind::input, "the column {} repeats an earlier one", quote(columns.back().name));
    }
  }
  return columns;
}

/// Unlike a list's, a format line that starts with the word may be a comment.
std::optional<std::string_view> oskar_format_in(std::string_view line) {
  const auto names = format_in(line);
  const std::string_view comment = comment_in(line).value_or("");
  return names ? names : comment.empty() ? std::nullopt : format_in(comment);
}

std::vector<double> numbers_in(std::string_view text, std::string_view what) {
  std::vector<double> numbers;
  for (const std::string_view word : split_words(enclosed_by("[]", text).value_or(text), " \t,"))
    numbers.push_back(parse_value(word, what));
  return numbers;
}

/// exp(-(f - centre)^2 / (2 width^2)), as a series in ln(f / centre). Beyond the band it is under
/// 1e-14.
Spectrum line_spectrum(double centre, double width) {
  if (!(width > 0 && width <= centre / 20)) {
    fail(
        ErrorKind::unsupported,
        "a line at {} Hz has a width of {} Hz; it must be above 0, and at most a twentieth of that",
        centre, width);
  }
  Spectrum spectrum = {.reference_frequency = centre,
                       .band_start = centre - 8 * width,
                       .band_end = centre + 8 * width};
  double factorial = 1;
  for (int power = 1; std::cmp_less_equal(power, limits::spectral_terms); ++power) {
    factorial *= power;
    spectrum.terms.push_back((2 - std::ldexp(1, power)) / factorial * std::pow(centre / width, 2) /
                             2);
  }
  return spectrum;
}

/// One row's values, in the units of a list.
class OskarRow {
 public:
  OskarRow(const std::vector<OskarColumn>& columns, std::span<const std::string_view> values,
           const ModelOptions& options) {
    if (values.size() > columns.size())
      fail(ErrorKind::input, "the row has {} values, but there are {} columns", values.size(),
           columns.size());
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const auto& [name, meaning, fallback] = columns[index];
      const std::string_view text =
          index < values.size() && !values[index].empty() ? values[index] : fallback;
      if (meaning != nullptr && !text.empty()) take(*meaning, text, name);
    }
    using enum ListField;
    if (cell(i).empty()) fail(ErrorKind::input, "the row has no flux");
    if (options.ref_freq && to_value(cell(reference_frequency)).value_or(0) == 0 &&
        !cell(reference_frequency).starts_with('['))
      cell(reference_frequency) = fmt::format("{}", *options.ref_freq);
    const bool has_size = to_value(cell(major_axis)) != 0 && to_value(cell(minor_axis)) != 0 &&
                          !cell(major_axis).empty() && !cell(minor_axis).empty();
    if (!has_size) return;
    cell(type) = "gaussian";
    cell(orientation_is_absolute) = "true";
    if (cell(orientation).empty()) cell(orientation) = "0";
  }

  std::vector<Component> components(const ModelOptions& options) {
    const std::vector<double> frequencies =
        numbers_in(cell(ListField::reference_frequency), "a frequency");
    if (!line_widths_.empty()) {
      std::vector<Component> lines;
      for (std::size_t entry = 0; entry < frequencies.size() || entry == 0; ++entry) {
        const double centre = io::reference_frequency(frequencies.empty() ? 0 : frequencies[entry],
                                                      options, "a line");
        Spectrum& spectrum = lines.emplace_back(component_at(entry, false)).spectrum;
        const double rotation_measure = spectrum.rotation_measure;
        spectrum = line_spectrum(centre, line_widths_[std::min(entry, line_widths_.size() - 1)]);
        spectrum.rotation_measure = rotation_measure;
      }
      return lines;
    }
    Component component = component_at(0, frequencies.size() <= 1);
    Spectrum& spectrum = component.spectrum;
    const double rotation_measure = spectrum.rotation_measure;
    if (frequencies.size() > 1) {
      FluxList list = {.frequencies = frequencies, .interpolation = Interpolation::nearest};
      for (std::size_t entry = 0; entry < frequencies.size(); ++entry)
        list.fluxes.push_back(component_at(entry, false).flux);
      set_listed_fluxes(component, std::move(list));
    } else if (curvature_ != 0 || spectrum.law == SpectralLaw::logarithmic) {
      std::vector<double> terms = spectrum.terms;
      if (curvature_ != 0) terms = {terms.empty() ? 0 : terms.front(), curvature_};
      if (terms.empty() && !cell(ListField::spectral_index).empty()) terms = {0};
      spectrum = logarithmic_spectrum(std::move(terms),
                                      frequencies.empty() ? 0 : frequencies.front(), options);
    }
    spectrum.rotation_measure = rotation_measure;
    return {component};
  }

 private:
  std::string& cell(ListField field) { return cells_.at(static_cast<std::size_t>(field)); }

  void take(const OskarName& meaning, std::string_view text, const std::string& name) {
    using enum OskarValue;
    std::string& value = cell(meaning.field) = text;
    const bool is_coordinate = meaning.field == ListField::ra || meaning.field == ListField::dec;
    if (meaning.value == same || (is_coordinate && !to_value(text))) return;
    std::vector<double> numbers = numbers_in(text, quote(name));
    if (meaning.value == curvature && !numbers.empty()) curvature_ = numbers.front();
    if (meaning.value == line_width &&
        std::ranges::any_of(numbers, [](double it) { return it != 0; }))
      line_widths_ = numbers;
    for (double& number : numbers) number *= meaning.value == degrees ? degree : 2;
    value = fmt::format("{}", fmt::join(numbers, ","));
  }

  /// With one entry of each list of fluxes.
  Component component_at(std::size_t entry, bool with_index) {
    using enum ListField;
    const auto entries_of = [&](ListField field) { return split_words(cell(field), "[], \t"); };
    const std::size_t frequencies =
        std::max<std::size_t>(entries_of(reference_frequency).size(), 1);
    ListRow row;
    for (std::size_t index = 0; index < cells_.size(); ++index)
      row.set(static_cast<ListField>(index), cells_.at(index), "");
    if (!with_index) row.set(spectral_index, "", "");
    for (const ListField field :
         {i, q, u, v, reference_frequency, polarized_fraction, polarization_angle}) {
      const auto entries = entries_of(field);
      if (entries.size() > 1 && entries.size() != frequencies) {
        fail(ErrorKind::input, "{} has {} values, for {} frequencies", to_string(field),
             entries.size(), frequencies);
      }
      row.set(field, entries.empty() ? "" : entries[entries.size() == 1 ? 0 : entry],
              field == i ? "nan" : "");
    }
    return component_in(row);
  }

  std::array<std::string, static_cast<std::size_t>(ListField::other) + 1> cells_;
  double curvature_ = 0;
  std::vector<double> line_widths_;
};

/// The old form has 11 columns, and no rotation measure.
const std::vector<OskarColumn>& fixed_columns(std::size_t count) {
  static const auto all = oskar_columns("RaD DecD I Q U V RefFreq SpectralIndex RM Major Minor PA");
  static const auto old = oskar_columns("RaD DecD I Q U V RefFreq SpectralIndex Major Minor PA");
  if (count < 3 || count == 10 || count > 12) {
    fail(ErrorKind::input,
         "the row has {} values, but without a format line OSKAR's have from 3 to 9, 11 or 12",
         count);
  }
  return count == 11 ? old : all;
}

}  // namespace

bool has_oskar_header(const FileHead& head) {
  // A source list may keep an old format line as a comment.
  const bool has_format_line = std::ranges::any_of(
      head.lines, [](const std::string& it) { return !comment_in(it) && format_in(it); });
  for (const std::string& original : head.lines) {
    std::string line = lower_case(original);
    std::erase_if(line, is_blank);
    if ((!has_format_line && line.starts_with("#format=") && contains(line, "ra") &&
         contains(line, "dec")) ||
        line.starts_with("#ra,dec,i,q,u,v,freq0") ||
        (line.starts_with("#ra(deg),dec(deg),i(jy)") && contains(line, "ref.freq.")))
      return true;
    if (!format_in(original)) continue;
    const auto is_oskars = [&](std::string_view it) { return contains(line, it); };
    if (std::ranges::none_of(std::array{"decd", "dec_deg", "stokes", "reffreq", "ref_freq", "curv",
                                        "linewidth", "line_width", "positionangle", "polaris"},
                             is_oskars) ||
        contains(line, "decm"))
      return false;
    return !is_readable_by(read_list, head);
  }
  return false;
}

ModelFile read_oskar(const ModelRequest& request) {
  ModelFile model;
  reserve_rows(model, request.path, '#');
  std::optional<std::vector<OskarColumn>> named;
  RowLengths lengths;
  read_lines(request.path, [&](const Line& line) {
    if (const auto names = oskar_format_in(line.text)) {
      named = oskar_columns(*names);
      for (const OskarColumn& column : *named) {
        if (column.meaning != nullptr || lower_case(column.name) == "type") continue;
        model.warnings.push_back(warning(
            "ignored-column", "its column {} is unknown, and is ignored", quote(column.name)));
      }
      return;
    }
    if (comment_in(line.text) || is_empty_row(line.text)) return;
    const std::vector<std::string_view> values = oskar_values(line.text);
    lengths.note(values.size(), line.has_ending);
    OskarRow row(named ? *named : fixed_columns(values.size()), values, request.options);
    for (Component& component : row.components(request.options))
      add_component(model, std::move(component), request.options);
  });
  return model;
}

}  // namespace skymodel::io

#include "io/sky/readers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/base/fail.hpp"
#include "core/base/huge_pages.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/validate.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// The faults of a fit that diverged, as opposed to those of a file that is misread.
bool is_droppable(const Component& component) {
  const auto [l, m, origin] = component.position;
  const Direction direction = origin.value_or(Direction{});
  if (l * l + m * m > 1 || std::abs(direction.dec) > pi / 2) return true;

  const auto [i, q, u, v] = component.flux;
  const Spectrum& spectrum = component.spectrum;
  const Shape& shape = component.shape;
  const auto all_finite = [](const auto& values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
  };
  const auto is_faulty = [&](const Stokes& it) {
    return !all_finite(std::array{it.i, it.q, it.u, it.v});
  };
  if (spectrum.list && std::ranges::any_of(spectrum.list->fluxes, is_faulty)) return true;
  return !all_finite(std::array{l, m, direction.ra, direction.dec, i, q, u, v}) ||
         !all_finite(std::array{shape.major, shape.minor, shape.position_angle}) ||
         !all_finite(std::array{spectrum.reference_frequency, spectrum.rotation_measure}) ||
         !all_finite(spectrum.terms);
}

}  // namespace

std::vector<std::string> read_first_lines(const std::filesystem::path& path) {
  std::vector<std::string> head;
  LineReader lines(path);
  while (const auto line = lines.next()) {
    head.emplace_back(line->text);
    if (head.size() == head_lines) break;
  }
  return head;
}

void reserve_rows(ModelFile& model, const std::filesystem::path& path, char comment_mark) {
  std::size_t rows = 0;
  LineReader lines(path);
  while (const auto line = lines.next()) {
    const std::string_view text = trim(line->text);
    if (text.empty() || text.front() == comment_mark) continue;
    if (++rows > head_lines) require_room_for(rows - head_lines);
  }
  reserve_rows(model, std::min(rows, limits::components));
}

void reserve_rows(ModelFile& model, std::size_t rows) {
  require_room_for(rows);
  // The rows may yet turn out to be junk, which should not cost gigabytes.
  constexpr std::size_t most_reserved = 4'000'000;
  reserve_huge(model.sky.components, std::min(rows, most_reserved));
}

void add_component(ModelFile& model, Component&& component, const ModelOptions& options) {
  std::vector<double>& terms = component.spectrum.terms;
  const bool lacks_index =
      !terms.empty() && std::isnan(terms[0]) && component.spectrum.law == SpectralLaw::logarithmic;
  if (lacks_index && options.default_index) terms = {*options.default_index};
  try {
    validate(component);
  } catch (const Error& error) {
    if (!is_droppable(component)) throw;
    if (!options.drop_invalid) {
      fail(error, "{}. Give --drop-invalid to leave such components out{}", error.what(),
           lacks_index && !options.default_index ? ", or --default-index to give them an index"
                                                 : "");
    }
    ++model.components_left_out;
    if (std::isfinite(component.flux.i)) model.flux_left_out += component.flux.i / model.steps;
    return;
  }
  require_room_for(model.sky.components.size() + 1);
  model.sky.components.push_back(std::move(component));
}

void finish_model(ModelFile& model, const std::filesystem::path& path) {
  model.path = path;
  if (model.components_left_out > 0) {
    model.warnings.push_back(warning(
        "invalid-components",
        "{} of its components, with {:.6g} Jy of finite flux, are left out, since they lie off the "
        "sky or hold a value that is not finite",
        model.components_left_out, model.flux_left_out));
  }
  for (Warning& each : model.warnings) each = about(path, each);
}

void RowLengths::note(std::size_t cells, bool has_ending) {
  if (!has_ending && cells < fewest_) {
    fail(ErrorKind::input,
         "the file seems to be cut off: this row has no line ending, and only {} cells where such "
         "rows above have {} or more; copy the file again, or end the line if it is whole",
         cells, fewest_);
  }
  if (fewest_ == 0 || cells < fewest_) fewest_ = cells;
}

void RowLengths::note(const RowLengths& others) {
  if (others.fewest_ > 0) note(others.fewest_, true);
}

void UnitRemarks::read(std::size_t line, std::string_view text) {
  if (first_line_ > 0) return;
  const std::vector<Unit> units = units_named_in(text);
  const auto found = std::ranges::find_if(units, is_unheeded_);
  if (found == units.end()) return;
  first_line_ = line;
  unit_ = found->name;
}

void UnitRemarks::warn(std::string_view remedy, Warnings& warnings) const {
  if (first_line_ == 0) return;
  warnings.push_back(warning("ignored-unit",
                             "line {} speaks of {}, but that does not set a column's unit; {}",
                             first_line_, unit_, remedy));
}

void require_room_for(std::size_t components) {
  if (components <= limits::components) return;
  fail(ErrorKind::unsupported, "the model has more than {} components, the limit; split it up",
       limits::components);
}

Warning about(const std::filesystem::path& path, const Warning& warning) {
  return warning.at(quote(path.string()));
}

void warn_if_beam_corrected(const std::filesystem::path& path, Warnings& warnings) {
  const std::string name = path.filename().string();
  if (!contains(name, "-pb.") && !contains(name, "-fpb.")) return;
  warnings.push_back(warning(
      "beam-corrected",
      "its name says that it is corrected for the primary beam, but fluxes are taken as apparent; "
      "use the file without -pb, or give --beam"));
}

}  // namespace skymodel::io

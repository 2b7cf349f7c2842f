#include "pipeline/history.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include <fmt/core.h>

#include "core/text.hpp"
#include "io/model/parse.hpp"

namespace skymodel::io {
namespace {

// In the order of Operation.
constexpr std::array<std::string_view, 3> verbs = {"predicted", "subtracted", "added"};

class Hash {
 public:
  /// The last 16 bits are rounded away, because they depend on the platform's sin and cos.
  void add(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
    state_ = (state_ ^ ((bits + (1 << 15)) >> 16)) * 0x9e3779b97f4a7c15;
    state_ ^= state_ >> 29;
  }

  void add(std::initializer_list<double> values) {
    for (const double value : values) add(value);
  }

  std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 1;
};

std::uint64_t hash_of(const Component& component) {
  const auto& [position, flux, spectrum, shape] =
      std::tie(component.position, component.flux, component.spectrum, component.shape);
  Hash hash;
  hash.add({position.l, position.m, flux.i, flux.q, flux.u, flux.v});
  // Each optional part has a tag, so that later parts leave today's values as they are.
  if (position.origin) hash.add({1, position.origin->ra, position.origin->dec});
  if (!spectrum.terms.empty()) {
    hash.add({2, static_cast<double>(spectrum.law), spectrum.reference_frequency});
    for (const double term : spectrum.terms) hash.add(term);
  }
  if (shape.kind != ShapeKind::point) {
    hash.add({3, static_cast<double>(shape.kind), shape.major, shape.minor, shape.position_angle});
  }
  return hash.value();
}

/// Other programs renumber fields but keep their names, so the id only tells namesakes apart.
std::string mark_of(const Field& field, bool with_id) {
  Hash hash;
  for (const unsigned char byte : field.name) hash.add(byte);
  const std::string mark = fmt::format("{:08x}", hash.value() >> 32);
  return with_id ? fmt::format("{}:{}", mark, field.id) : mark;
}

}  // namespace

std::string fingerprint(const SkyModel& model) {
  std::uint64_t sum = 0;
  for (const Component& component : model.components) sum += hash_of(component);
  return fmt::format("{:016x}", sum);
}

std::string history_line(Operation operation, const ModelFile& model, const Selection& selection) {
  const Field& field = *selection.fields.front();
  std::string mark = "all";
  if (!selection.everything()) {
    const bool namesakes =
        std::ranges::count(selection.description.fields, field.name, &Field::name) > 1;
    mark = mark_of(field, namesakes);
  }
  // What is read back comes first, where wrapping at a FITS card's 72 columns cannot split it.
  return fmt::format(
      "skymodel: {} model {} field {} pol {} ({}{}, {} components, {:.6g} Jy, version {})",
      verbs.at(static_cast<std::size_t>(operation)), fingerprint(model.sky), mark,
      to_string(selection.convention), quote(model.path.filename().string()),
      selection.everything() ? "" : " on " + quote(field.name), model.sky.components.size(),
      total_flux(model.sky), SKYMODEL_VERSION);
}

std::vector<std::string_view> records_in(std::string_view history) {
  std::vector<std::string_view> lines = split_words(history, "\r\n");
  std::erase_if(lines, [](std::string_view line) { return !trim(line).starts_with("skymodel: "); });
  return lines;
}

std::vector<PolConvention> standing_subtractions(std::string_view history,
                                                 std::string_view model_fingerprint,
                                                 const Field& field) {
  std::vector<PolConvention> standing;
  for (const std::string_view line : records_in(history)) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.size() < 8 || words[2] != "model") continue;
    const std::string_view verb = words[1];
    const std::string_view mark = words[5];
    if (verb == "predicted") standing.clear();  // No field kept its data.
    if (words[3] != model_fingerprint) continue;
    if (mark != "all" && mark != mark_of(field, false) && mark != mark_of(field, true)) continue;
    if (verb == "added" && !standing.empty()) standing.pop_back();
    if (verb == "subtracted") {
      standing.push_back(words[7] == "sum" ? PolConvention::sum : PolConvention::average);
    }
  }
  return standing;
}

double total_flux(const SkyModel& model) {
  double flux = 0;
  for (const Component& component : model.components) flux += component.flux.i;
  return flux;
}

}  // namespace skymodel::io

#include "pipeline/selection/fields.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

using Fields = std::vector<const Field*>;

Fields fields_where(const std::vector<Field>& all, const std::function<bool(const Field&)>& test) {
  Fields fields;
  for (const Field& field : all) {
    if (test(field)) fields.push_back(&field);
  }
  return fields;
}

/// The one with this name or id, or none.
Fields field_called(const std::vector<Field>& all, std::string_view word) {
  const auto has_id = [&](const Field& it) { return std::to_string(it.id) == word; };
  Fields fields = fields_where(all, [&](const Field& it) { return has_id(it) || it.name == word; });
  if (fields.size() > 1) {
    fail(ErrorKind::input, "--field {} could mean {} or {}; give the {} of the one you mean",
         quote(word), to_string(*fields[0]), to_string(*fields[1]),
         std::ranges::any_of(all, has_id) ? "name" : "id");
  }
  return fields;
}

}  // namespace

std::optional<IdRange> to_id_range(std::string_view text) {
  IdRange range = {};
  const char* const end = std::to_address(text.end());
  const auto [dash, first_error] = std::from_chars(std::to_address(text.begin()), end, range.first);
  if (first_error != std::errc() || dash == end || (*dash != '-' && *dash != '~')) return {};
  const auto [stop, last_error] = std::from_chars(dash + 1, end, range.last);
  if (last_error != std::errc() || stop != end || range.last < range.first) return {};
  return range;
}

Fields choose_fields(const std::vector<Field>& all, const std::string& wanted) {
  Fields every = fields_where(all, [](const Field&) { return true; });
  if (wanted.empty() && all.size() > 1) {
    fail(ErrorKind::input,
         "there are {} fields, so say which gets the model with --field NAME, ID or all: {}",
         all.size(), to_string(every));
  }
  if (wanted.empty() || wanted == "all") return every;
  if (Fields one = field_called(all, wanted); !one.empty()) return one;

  std::set<const Field*> chosen;
  std::vector<std::string_view> words = split_words(wanted, ",");
  if (words.empty()) words = {wanted};
  for (const std::string_view word : words) {
    Fields fields = field_called(all, trim(word));
    // Names such as 0023-263 read as ranges too, and a wrong one must not choose a mosaic's fields.
    const auto range = to_id_range(trim(word));
    if (fields.empty() && range && range->last <= std::ranges::max(all, {}, &Field::id).id) {
      fields = fields_where(
          all, [&](const Field& it) { return it.id >= range->first && it.id <= range->last; });
    }
    if (fields.empty()) {
      fail(ErrorKind::input, "no field with rows is called {}{}; there are {}", quote(trim(word)),
           range ? ", and as a range it does not fit their ids" : "", to_string(every));
    }
    chosen.insert(fields.begin(), fields.end());
  }
  return {chosen.begin(), chosen.end()};
}

std::string to_string(const Field& field) {
  return fmt::format("{} {}", field.id, quote(field.name));
}

std::string to_string(const Fields& fields) {
  constexpr std::size_t most = 30;
  std::string list;
  for (std::size_t index = 0; index < std::min(most, fields.size()); ++index) {
    list += (index > 0 ? ", " : "") + to_string(*fields[index]);
  }
  return fields.size() > most ? list + ", and more that `skymodel info` lists" : list;
}

}  // namespace skymodel::io

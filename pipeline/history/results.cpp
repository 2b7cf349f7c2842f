#include "pipeline/history/results.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "pipeline/history/subtraction_history.hpp"

namespace skymodel::io {
namespace {

/// Without the entries that cannot have changed the selected data.
History concerning(History history, const HistoryEntry& wanted, const Selection& selection) {
  const auto shares_a_window = [&](const WindowMark& one) {
    return std::ranges::any_of(wanted.windows, [&](const WindowMark& other) {
      return one.lowest <= other.highest && other.lowest <= one.highest;
    });
  };
  std::erase_if(history, [&](const HistoryEntry& entry) {
    if (entry.operation == Operation::predict && !entry.rest_kept) return false;
    return std::ranges::none_of(selection.fields,
                                [&](const Field* field) { return entry.covers(*field); }) ||
           entry.times.end < wanted.times.start || wanted.times.end < entry.times.start ||
           (!entry.windows.empty() && !wanted.windows.empty() &&
            std::ranges::none_of(entry.windows, shares_a_window));
  });
  return history;
}

}  // namespace

bool is_result(const History& history, History before, const History& wanted,
               const Selection& selection) {
  if (wanted.empty()) return false;
  before.insert(before.end(), wanted.begin(), wanted.end());
  const History expected = concerning(std::move(before), wanted.front(), selection);
  History found = concerning(history, wanted.front(), selection);
  // Such a prediction replaces the earlier ones in its rows, whose entries stay.
  if (wanted.front().rest_kept && found.size() > expected.size())
    found.erase(found.begin(), found.end() - std::ssize(expected));
  return found == expected;
}

bool still_holds(const History& history, const History& wanted, const Selection& selection) {
  if (wanted.empty()) return false;
  const History entries = concerning(history, wanted.front(), selection);
  const auto done = std::ranges::find_end(entries, concerning(wanted, wanted.front(), selection));
  const auto undoes = [&](const HistoryEntry& later) {
    return later.operation == Operation::predict ||
           std::ranges::any_of(wanted, [&](const HistoryEntry& it) {
             return it.operation != later.operation && it.model.whole == later.model.whole;
           });
  };
  if (done.empty() || std::any_of(done.end(), entries.end(), undoes)) return false;
  if (wanted.front().operation != Operation::subtract) return true;
  // It may also have been added back from other files with the same components.
  const SubtractionHistory past(selection);
  return std::ranges::all_of(wanted, [&](const HistoryEntry& it) { return past.has(it.model); });
}

void check_division(const std::vector<std::string>& lines, const Selection& selection) {
  const History past = entries_in(selection.description.history);
  for (const HistoryEntry& wanted : entries_in(fmt::to_string(fmt::join(lines, "\n")))) {
    bool divided = false;
    for (const HistoryEntry& it : concerning(past, wanted, selection)) {
      if (it.operation == Operation::predict) divided = false;
      divided |= it.operation == Operation::divide && it.model.part == wanted.model.part;
    }
    if (!divided) continue;
    fail(cause::history,
         "{}: its history says that the data are already divided by this model; give --again to "
         "divide them once more",
         selection.description.path.string());
  }
}

}  // namespace skymodel::io

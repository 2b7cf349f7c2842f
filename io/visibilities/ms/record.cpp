#include "io/visibilities/ms/record.hpp"

#include <algorithm>
#include <span>

#include "io/text/parse.hpp"

namespace skymodel::io::ms {
namespace {

constexpr const char* record_keyword = "SKYMODEL_RECORD";

bool is_subtraction(std::string_view entry) {
  return entry.starts_with("skymodel: subtracted ");
}

}  // namespace

HistoryTable read_history_table(const Table& set) try {
  HistoryTable found;
  const auto folder = set.subtable("HISTORY");
  if (!folder) return found;
  const Table history = Table::open(*folder);
  const Column messages = history["MESSAGE"];
  std::optional<Column> applications;
  if (history.has("APPLICATION")) applications = history["APPLICATION"];
  for (std::size_t row = 0; row < history.rows(); ++row) {
    found.names_pyuvdata |= applications && contains(applications->text(row), "pyuvdata");
    const std::string message = messages.text(row);
    for (const std::string_view untrimmed : split_words(message, "\r\n")) {
      const std::string_view line = trim(untrimmed);
      if (line.starts_with("skymodel: with ") && !found.record.empty()) {
        found.record.back().append("\n").append(line);
      } else if (line.starts_with("skymodel: ")) {
        found.record.emplace_back(line);
      }
    }
  }
  return found;
} catch (const std::exception& error) {
  return {.fault = std::string("its HISTORY table is damaged (") + error.what() + ")"};
}

Record read_record(const Column& column, const HistoryTable& history) {
  Record record = column.keyword(record_keyword);
  return record.empty() ? history.record : record;
}

void write_record(const Column& column, const Record& record) {
  column.set_keyword(record_keyword, record);
}

Record with_kept_rows(Record written, const Record& kept) {
  // No later entry undoes these, so they need not be repeated.
  Record in_effect;
  for (const std::string& entry : written) {
    is_subtraction(entry) ? in_effect.push_back(entry) : in_effect.clear();
  }
  // The kept rows' other entries are left out: they would seem to undo what the new rows had done.
  for (const std::string& entry : kept) {
    if (const auto same = std::ranges::find(in_effect, entry); same != in_effect.end()) {
      in_effect.erase(same);
    } else if (is_subtraction(entry)) {
      written.push_back(entry);
    }
  }
  return written;
}

Record with_other_rows(const Record& record, const Record& other) {
  if (record == other) return record;
  constexpr std::string_view mark = "\nskymodel: with some rows";
  Record joined = with_kept_rows(record, other);
  const auto shared = std::ranges::mismatch(record, other).in1 - record.begin();
  for (std::string& entry : std::span(joined).subspan(shared)) {
    if (!entry.ends_with(mark)) entry += mark;
  }
  return joined;
}

}  // namespace skymodel::io::ms

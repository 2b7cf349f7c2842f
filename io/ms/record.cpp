#include "io/ms/record.hpp"

#include <algorithm>

#include "io/model/parse.hpp"

namespace skymodel::io::ms {
namespace {

constexpr const char* record_keyword = "SKYMODEL_RECORD";

bool is_subtraction(std::string_view line) {
  return line.starts_with("skymodel: subtracted ");
}

}  // namespace

Record read_record(const Table& set, const Column& column) {
  Record record = column.keyword(record_keyword);
  if (!record.empty()) return record;
  // A set that was converted from another format has that file's record in HISTORY.
  const auto folder = set.subtable("HISTORY");
  if (!folder) return record;
  const Table history = Table::open(*folder);
  const Column messages = history["MESSAGE"];
  for (std::size_t row = 0; row < history.rows(); ++row) {
    const std::string message = messages.text(row);
    if (trim(message).starts_with("skymodel: ")) record.emplace_back(trim(message));
  }
  return record;
}

void write_record(const Column& column, const Record& record) {
  column.set_keyword(record_keyword, record);
}

Record with_kept_rows(Record written, const Record& kept) {
  // No later line undoes these, so they need not be repeated.
  Record standing(std::find_if_not(written.rbegin(), written.rend(), is_subtraction).base(),
                  written.end());
  // The kept rows' other lines are left out: they would seem to undo what the new rows had done.
  for (const std::string& line : kept) {
    if (const auto same = std::ranges::find(standing, line); same != standing.end()) {
      standing.erase(same);
    } else if (is_subtraction(line)) {
      written.push_back(line);
    }
  }
  return written;
}

}  // namespace skymodel::io::ms

#include "io/visibilities/ms/destination.hpp"

#include <cctype>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.hpp"
#include "io/visibilities/antennas.hpp"
#include "io/visibilities/ms/column_draft.hpp"
#include "io/visibilities/ms/tables/reference.hpp"

namespace skymodel::io::ms {
namespace {

/// Optional columns of the standard, which other programs would look for under these names.
constexpr std::array<std::string_view, 15> standard_names = {
    "ANTENNA3",       "BASELINE_REFERENCE", "CORRECTED_WEIGHT_SPECTRUM",
    "FEED3",          "FLOAT_DATA",         "IMAGING_WEIGHT",
    "LAG_DATA",       "PHASE_ID",           "PULSAR_BIN",
    "PULSAR_GATE_ID", "SIGMA_SPECTRUM",     "TIME_EXTRA_PREC",
    "UVW2",           "VIDEO_POINT",        "WEIGHT_SPECTRUM"};

bool is_plain_name(std::string_view name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, plain);
}

void check_column(const Table& set, const Header& header, const Destination& destination) {
  const std::string& name = destination.column;
  if (destination.reflagged && !set["FLAG"].is_stored()) {
    fail(ErrorKind::unsupported, "FLAG is computed by {}, so --write-flags cannot change it",
         manager_of(set, "FLAG").type);
  }
  const bool exists = set.has(name);
  if (exists ? !is_for_visibilities(set[name])
             : std::ranges::count(standard_names, name) > 0 || name.starts_with("SKYMODEL_")) {
    fail(ErrorKind::input, "the column {} is not for visibilities; give another --output-column",
         quote(name));
  }
  if (!exists) {
    if (is_plain_name(name)) return;
    fail(ErrorKind::usage,
         "{} cannot name a column: use letters, digits and underscores, and no digit first",
         quote(name));
  }
  if (!destination.overwrite) {
    fail(cause::exists,
         "the column {} exists; give --force to overwrite its selected rows (the others are kept), "
         "or another --output-column",
         name);
  }
  const std::string type = manager_of(set, name).type;
  if (!set[name].is_stored()) {
    fail(ErrorKind::unsupported,
         "the column {} is computed by {}, and cannot be replaced; write to a new column", name,
         type);
  }
  if (name == header.description.column && type == "DyscoStMan") {
    fail(
        ErrorKind::unsupported,
        "--in-place is refused for {}, since its Dysco compression is lossy; write to a new column",
        name);
  }
}

/// Of the new column, and of those that must move out of the old one's files.
double bytes_needed(const Table& set, const Header& header, const std::string& column,
                    double sample_bytes) {
  const double share =
      static_cast<double>(set.rows()) / static_cast<double>(header.description.rows);
  double bytes = share * static_cast<double>(header.all_samples) * sample_bytes;
  if (!set.has(column)) return bytes;
  const Manager manager = manager_of(set, column);
  for (const std::filesystem::path& file : files_of(set.folder(), {manager.number})) {
    // It could be removed, but the owner made it read-only to keep it.
    if (access(file.c_str(), W_OK) != 0) {
      fail(ErrorKind::system, "cannot replace {}: its file {} is read-only", column,
           file.filename().string());
    }
    if (manager.columns.size() > 1) bytes += static_cast<double>(file_size(file));
  }
  return bytes;
}

/// Those of `fields` whose model CASA computes as it needs it, from a keyword.
std::set<int> with_virtual_models(const Parts& parts, const std::vector<const Field*>& fields) {
  std::set<int> ids;
  const auto look_in = [&](const Table& table) {
    for (const Field* field : fields) {
      if (table.has_keyword(fmt::format("definedmodel_field_{}", field->id))) ids.insert(field->id);
    }
  };
  for (const LockedTable& table : parts.tables()) {
    const Table part = Table::open(table.folder);
    look_in(part);
    if_readable([&] {
      if (const auto sources = part.subtable("SOURCE")) look_in(Table::open(*sources));
    });
  }
  return ids;
}

/// Whether the parts have rows that the set does not show.
bool hides_rows(const Parts& parts) {
  const RowMap map(parts);
  for (std::size_t part = 0; const LockedTable& table : parts.tables()) {
    if (!map.hidden_rows(part++, Table::open(table.folder).rows()).empty()) return true;
  }
  return false;
}

/// A multi-MS that keeps one of the parts in its own folder, as CASA's do, and has others.
std::optional<std::filesystem::path> wider_multi_ms(const Parts& parts) {
  std::optional<std::filesystem::path> found;
  if_readable([&] {
    const std::filesystem::path whole = parts.tables().front().folder.parent_path().parent_path();
    const Reference reference = read_reference(whole);
    if (reference.kind == Reference::Kind::concatenation &&
        reference.tables.size() > parts.tables().size()) {
      found = whole;
    }
  });
  return found;
}

}  // namespace

void require_room(const std::filesystem::path& folder, double bytes, std::string_view subject) {
  std::error_code unknown;
  const auto disk = std::filesystem::space(folder, unknown);
  const auto available = static_cast<double>(disk.available);
  if (unknown || disk.capacity == 0 || available >= bytes) return;
  fail(cause::no_space, "no space left on the disk: {} needs {:.4g} MB and {:.4g} MB is free",
       subject, bytes / 1e6, available / 1e6);
}

void check_destination(const Parts& parts, const Header& header, const Destination& destination) {
  parts.require_showable(destination.column);
  // Parts on one disk share its room.
  std::map<dev_t, double> bytes;
  for (const LockedTable& table : parts.tables()) {
    parts.at(table.folder, ErrorKind::system, [&] {
      const Table part = Table::open(table.folder);
      check_column(part, header, destination);
      struct stat status = {};
      stat(table.folder.c_str(), &status);
      bytes[status.st_dev] +=
          bytes_needed(part, header, destination.column, sizeof(std::complex<float>));
      if (destination.reflagged)
        bytes[status.st_dev] += bytes_needed(part, header, "FLAG", 1.0 / 8);
      require_room(table.folder, bytes[status.st_dev], destination.column);
    });
  }
}

Warnings destination_warnings(const Parts& parts, const Destination& destination,
                              const std::vector<const Field*>& fields, bool leaves_rows_out) {
  Warnings warnings;
  const bool is_new = !Table::open(parts.tables().front().folder).has(destination.column);
  if (const auto whole = is_new ? wider_multi_ms(parts) : std::nullopt) {
    warnings.push_back(warning("part-of-multi-ms",
                               "it is a part of {}, which cannot be opened until every part has "
                               "the column {}; give that multi-MS to write them all at once",
                               whole->string(), destination.column));
  }
  if (destination.column != "MODEL_DATA") return warnings;

  if (const std::set<int> ids = with_virtual_models(parts, fields); !ids.empty()) {
    warnings.push_back(
        warning("virtual-model",
                "CASA keeps a virtual model for field {}, and will use that in place "
                "of MODEL_DATA; remove it with CASA's delmod(otf=True, scr=False)",
                fmt::join(ids, ", ")));
  }
  if (is_new && destination.model_only && !destination.fill &&
      (leaves_rows_out || hides_rows(parts))) {
    warnings.push_back(
        warning("unfilled-rows",
                "the rows that are not selected get 0 in the new MODEL_DATA, where "
                "CASA would take 1 Jy, so it could not calibrate them; give --fill 1 "
                "for CASA's value, or --fill 0"));
  }
  return warnings;
}

}  // namespace skymodel::io::ms

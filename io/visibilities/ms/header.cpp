#include "io/visibilities/ms/header.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/sky/validate.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io::ms {
namespace {

Table required_subtable(const Table& set, const std::string& name) {
  const auto folder = set.subtable(name);
  if (!folder && set.has_keyword(name)) {
    fail(cause::damaged,
         "it is truncated or damaged: {}/table.dat is missing; restore it from a copy", name);
  }
  if (!folder) {
    fail(ErrorKind::input, "it has no {} table, which a Measurement Set must have", name);
  }
  return Table::open(*folder);
}

std::size_t row_in(const Table& table, int id, std::string_view column, std::size_t row) {
  if (id < 0 || static_cast<std::size_t>(id) >= table.rows()) {
    fail(ErrorKind::input, "row {} has the {} {}, but the {} table has {} rows", row, column, id,
         table.folder().filename().string(), table.rows());
  }
  return id;
}

Correlation correlation_of_type(double type) {
  if (type < 1 || type > by_corr_type.size()) {
    fail(ErrorKind::unsupported,
         "CORR_TYPE is {}; only 1 to 12 can be predicted: Stokes parameters, and the products of "
         "two circular or two linear feeds",
         type);
  }
  return by_corr_type.at(static_cast<std::size_t>(type) - 1);
}

/// The subtables that make up a data description.
struct DataDescriptions {
  explicit DataDescriptions(const Table& set)
      : descriptions(required_subtable(set, "DATA_DESCRIPTION")),
        windows(required_subtable(set, "SPECTRAL_WINDOW")),
        polarisations(required_subtable(set, "POLARIZATION")) {}

  std::size_t row_of(const Table& table, const std::string& column, std::size_t id) const {
    return row_in(table, descriptions[column].integer(id), column, id);
  }

  std::vector<Correlation> labels(std::size_t id) const {
    std::vector<Correlation> found;
    for (const double type :
         polarisations["CORR_TYPE"].numbers(row_of(polarisations, "POLARIZATION_ID", id))) {
      found.push_back(correlation_of_type(type));
    }
    return found;
  }

  SpectralSetup setup(std::size_t id) const {
    const std::size_t window = row_of(windows, "SPECTRAL_WINDOW_ID", id);
    const auto in_hertz = [&](const Column& column) {
      std::vector<double> values = column.numbers(window);
      const double scale = column.factor_to("Hz");
      for (double& value : values) value *= scale;
      return values;
    };
    SpectralSetup setup = {.frequencies = in_hertz(windows["CHAN_FREQ"]),
                           .widths = in_hertz(windows["CHAN_WIDTH"])};
    for (double& width : setup.widths) width = std::abs(width);
    if (setup.widths.size() != setup.frequencies.size() ||
        !std::ranges::all_of(setup.widths, [](double it) { return it > 0 && std::isfinite(it); })) {
      setup.widths.clear();
    }
    setup.windows.assign(setup.frequencies.size(), static_cast<int>(window));
    setup.correlations = setup.labels = labels(id);
    validate(Observation{.frequencies = setup.frequencies, .correlations = setup.correlations});
    return setup;
  }

  Table descriptions;
  Table windows;
  Table polarisations;
};

void choose_column(const Table& set, const std::string& wanted, Description& description) {
  for (const std::string& name : set.column_names()) {
    if (is_for_visibilities(set[name])) description.columns.push_back(name);
  }
  description.column = !wanted.empty()             ? wanted
                       : set.has("CORRECTED_DATA") ? "CORRECTED_DATA"
                                                   : "DATA";
  if (std::ranges::count(description.columns, description.column) > 0) return;
  if (description.columns.empty() && set.has("FLOAT_DATA")) {
    fail(ErrorKind::unsupported,
         "it has only FLOAT_DATA, the real spectra of a single dish, and no visibilities");
  }
  fail(ErrorKind::input, "{} {}{}; {}",
       set.has(description.column) ? "the column" : "there is no column", quote(description.column),
       set.has(description.column) ? " does not hold single-precision complex matrices" : "",
       description.columns.empty()
           ? "no column holds visibilities"
           : fmt::format("--data-column can be {}", fmt::join(description.columns, " or ")));
}

void require_model_column(const std::string& name, const Description& description) {
  if (name == description.column)
    fail(ErrorKind::input, "--model-column names {}, the column that holds the data", name);
  if (name.empty() || std::ranges::count(description.columns, name) > 0) return;
  fail(ErrorKind::input, "--model-column is {}, but its columns of visibilities are {}",
       quote(name), fmt::join(description.columns, ", "));
}

/// Reads only the setups and fields that have rows, since the others are often not filled in.
void count_rows(const Table& set, const DataDescriptions& tables, const Table& fields,
                Header& header) {
  std::vector<SpectralSetup> setups(tables.descriptions.rows());
  std::vector<Field> counts(fields.rows());
  const Column setup_ids = set["DATA_DESC_ID"];
  const Column field_ids = set["FIELD_ID"];
  const SpectralSetup* previous = nullptr;
  in_ranges(set, [&](IndexRange rows) {
    const auto setup_id = scalars<int>(setup_ids, rows);
    const auto field_id = scalars<int>(field_ids, rows);
    for (std::size_t index = 0, row = rows.first; index < rows.count; ++index, ++row) {
      const std::size_t id = row_in(tables.descriptions, setup_id[index], "DATA_DESC_ID", row);
      SpectralSetup& setup = setups[id];
      if (setup.labels.empty()) {
        setup = at_place(fmt::format("data description {}", id), [&] { return tables.setup(id); });
      }
      Field& field = counts[row_in(fields, field_id[index], "FIELD_ID", row)];
      field.rows += 1;
      field.cells += setup.frequencies.size();
      header.all_samples += setup.frequencies.size() * setup.labels.size();
      header.setup_changes += previous != nullptr && previous != &setup ? 1 : 0;
      previous = &setup;
    }
  });

  Description& description = header.description;
  std::set<int> windows;
  for (SpectralSetup& setup : setups) {
    header.setup_of.push_back(description.setups.size());
    if (setup.labels.empty()) continue;
    windows.insert(setup.windows.front());
    description.setups.push_back(std::move(setup));
  }
  description.windows = windows.size();
  for (std::size_t id = 0; id < counts.size(); ++id) {
    header.field_of.push_back(description.fields.size());
    if (counts[id].rows == 0) continue;
    Field field = at_place(fmt::format("field {}", id), [&] { return read_field(fields, id); });
    field.rows = counts[id].rows;
    field.cells = counts[id].cells;
    description.fields.push_back(std::move(field));
  }
}

std::string first_of(const std::vector<std::string>& values) {
  return values.empty() ? "" : values.front();
}

}  // namespace

Header read_header(const Table& set, const OpenOptions& options) {
  const DataDescriptions tables(set);
  const Table fields = required_subtable(set, "FIELD");
  if (set.rows() == 0) fail(ErrorKind::input, "it has no rows");
  if (set.rows() > limits::rows || fields.rows() > limits::fields) {
    fail(ErrorKind::unsupported, "it has {} rows and {} fields; the limits are {} and {}",
         set.rows(), fields.rows(), limits::rows, limits::fields);
  }

  Header header;
  Description& description = header.description;
  description.format = "Measurement Set";
  description.sample_type = "complex64";
  description.uvw_name = "UVW";
  description.names = {"TIME", "INTERVAL", "CHAN_WIDTH", "SPECTRAL_WINDOW_ID"};
  description.rows = set.rows();
  choose_column(set, options.column, description);
  header.model_column = options.model_column;
  require_model_column(header.model_column, description);
  count_rows(set, tables, fields, header);
  find_faults(set, fields, description);

  const Column data = set[description.column];
  description.units = first_of(data.keyword("QuantumUnits"));
  if (description.units.empty()) description.units = first_of(data.keyword("UNIT"));
  header.history = read_history_table(set);
  if (!header.history.fault.empty()) {
    description.warnings.push_back(warning(
        "history-unreadable", "{}, so any record in it is not known", header.history.fault));
  }
  if (const auto folder = set.subtable("OBSERVATION")) {
    const Table observations = Table::open(*folder);
    if (observations.rows() > 0) description.telescope = observations["TELESCOPE_NAME"].text(0);
  }
  warn_of_beam_offset(set, description);
  const SetConvention convention =
      interpret_correlations(set, header.history.names_pyuvdata, options.x_feed, description);
  header.antennas_swapped = convention.unconjugated;
  if (options.with_antennas) {
    description.antennas = read_antennas(set, !convention.x_points_east);
    for (Field& field : description.fields) read_pointing(fields, field);
  }
  header.record = read_record(data, header.history);
  description.history = fmt::format("{}", fmt::join(header.record, "\n"));
  description.convention = at_place("pyuvdata_polconv", [&] {
    return convention_named(first_of(set.keyword("pyuvdata_polconv")));
  });
  return header;
}

void add_part(const Table& set, const Table& part, Header& header) {
  Description& description = header.description;
  header.record =
      with_other_rows(header.record, read_record(part[description.column], header.history));
  description.history = fmt::format("{}", fmt::join(header.record, "\n"));
  const std::string fault = disagreement_of(part, set);
  for (Field& field : description.fields) {
    if (field.fault.empty()) field.fault = fault;
  }
}

bool is_for_visibilities(const Column& column) {
  return column.name() != "LAG_DATA" && column.holds_visibilities();
}

std::vector<Correlation> correlations_of(const Table& set, int id) {
  return DataDescriptions(set).labels(id);
}

void in_ranges(const Table& table, const std::function<void(IndexRange)>& visit) {
  for (std::size_t first = 0; first < table.rows(); first += rows_at_once) {
    visit({first, std::min(rows_at_once, table.rows() - first)});
  }
}

bool require_shape(const Column& column, std::size_t row, const CellShape& shape) {
  if (column.has_shape(row, shape)) return true;
  if (!column.is_defined(row)) return false;
  fail(ErrorKind::input, "{}: row {} has the shape [{}], but its data description gives [{}]",
       column.name(), row, fmt::join(column.shape(row), ", "), fmt::join(shape, ", "));
}

}  // namespace skymodel::io::ms

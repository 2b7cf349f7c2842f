#include "pipeline/selection/selection.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"

namespace skymodel::io {
namespace {

std::string list_of(const std::vector<Field>& fields) {
  constexpr std::size_t most = 30;
  std::string list;
  for (std::size_t index = 0; index < std::min(most, fields.size()); ++index) {
    list += (index > 0 ? ", " : "") + to_string(fields[index]);
  }
  return fields.size() > most ? list + ", and more that `skymodel info` lists" : list;
}

std::vector<const Field*> choose_fields(const std::vector<Field>& all, const std::string& wanted) {
  if (wanted.empty() && all.size() > 1) {
    fail(ErrorKind::input,
         "there are {} fields, so say which gets the model with --field NAME, ID or all: {}",
         all.size(), list_of(all));
  }
  const bool every = wanted.empty() || wanted == "all";
  std::vector<const Field*> fields;
  bool by_id = false;
  for (const Field& field : all) {
    const bool has_id = std::to_string(field.id) == wanted;
    if (every || has_id || field.name == wanted) fields.push_back(&field);
    by_id |= has_id;
  }
  if (fields.empty()) {
    fail(ErrorKind::input, "no field with rows is called {}; there are {}", quote(wanted),
         list_of(all));
  }
  if (!every && fields.size() > 1) {
    fail(ErrorKind::input, "--field {} could mean {} or {}; give the {} of the one you mean",
         quote(wanted), to_string(*fields[0]), to_string(*fields[1]), by_id ? "name" : "id");
  }
  return fields;
}

/// False for a Measurement Set with several setups, where each row has one of them.
bool rows_have_every_setup(const Description& file) {
  std::size_t channels = 0;
  for (const SpectralSetup& setup : file.setups) channels += setup.frequencies.size();
  return std::ranges::all_of(file.fields,
                             [&](const Field& it) { return it.cells == it.rows * channels; });
}

}  // namespace

Selection::Selection(BlockSource& source, const FileOptions& options)
    : description(source.description()),
      convention(
          options.pol_convention.value_or(description.convention.value_or(PolConvention::average))),
      smearing{options.compute.time_smearing, options.compute.bandwidth_smearing},
      windows(options.windows),
      times(at_place("--time-range", [&] { return TimeRange(options.time_range); })),
      skip_autos(options.skip_autos),
      setups(description.setups.size()),
      source_(source),
      chosen_(description.fields.size()) {
  at_place(description.path.string(), [&] {
    fields = choose_fields(description.fields, options.field);
    choose_channels();
  });
  if (fields.size() < description.fields.size()) named_field = fields.front();
  for (const Field* field : fields) chosen_[field - description.fields.data()] = true;
  count_rows();
  if (rows == 0) fail_as_empty();

  for (std::size_t setup = 0; setup < setups.size(); ++setup) {
    if (setups[setup].rows == 0) setups[setup] = {};
    cells += setups[setup].rows * setups[setup].channels;
    for (const double frequency : selected(setup, &SpectralSetup::frequencies)) {
      lowest_frequency = std::min(lowest_frequency, frequency);
      highest_frequency = std::max(highest_frequency, frequency);
    }
  }
}

void Selection::choose_channels() {
  const std::set<int> wanted(windows.begin(), windows.end());
  std::set<int> present;
  for (std::size_t index = 0; index < setups.size(); ++index) {
    const SpectralSetup& setup = description.setups[index];
    auto& runs = setups[index].runs;
    if (!wanted.empty() && setup.windows.size() != setup.frequencies.size()) {
      fail(ErrorKind::input, "--window needs {}, which is missing or damaged",
           description.names.windows);
    }
    for (std::size_t channel = 0; channel < setup.frequencies.size(); ++channel) {
      if (!wanted.empty()) {
        present.insert(setup.windows[channel]);
        if (!wanted.contains(setup.windows[channel])) continue;
      }
      if (runs.empty() || runs.back().end() < channel) runs.push_back({channel});
      runs.back().count += 1;
      setups[index].channels += 1;
    }
  }
  for (const int id : wanted) {
    if (present.contains(id)) continue;
    fail(ErrorKind::input, "there is no window {}; its windows are {}", id,
         fmt::join(present, ", "));
  }
  windows.assign(wanted.begin(), wanted.end());
  if (wanted == present) windows.clear();
}

void Selection::visit_rows(const std::function<void(const RowLabel&, std::size_t)>& visit) const {
  std::size_t index = 0;
  source_.survey([&](const RowLabel& row) {
    index += 1;
    if (!takes(row)) return;
    if (times.limited() && !std::isfinite(row.time)) {
      fail(ErrorKind::input, "{}: --time-range needs {}, which is missing or damaged at row {}",
           description.path.string(), description.names.time, index - 1);
    }
    visit(row, index - 1);
  });
}

void Selection::count_rows() {
  std::vector<bool> used(chosen_.size());
  SetupSelection every_setup;
  const auto count = [&](std::size_t field, std::optional<std::size_t> setup, std::size_t more) {
    SetupSelection& total = setup ? setups[*setup] : every_setup;
    if (total.rows == 0) total.first_field = field;
    total.rows += more;
    rows += more;
    used[field] = true;
  };
  if (times.limited() || skip_autos || !rows_have_every_setup(description)) {
    visit_rows([&](const RowLabel& row, std::size_t) { count(row.field, row.setup, 1); });
  } else {
    for (const Field* field : fields) count(field - description.fields.data(), {}, field->rows);
  }

  for (SetupSelection& setup : setups) {
    if (setup.channels == 0 || every_setup.rows == 0) continue;
    setup.rows += every_setup.rows;
    setup.first_field = every_setup.first_field;
  }
  std::erase_if(fields, [&](const Field* it) { return !used[it - description.fields.data()]; });
}

void Selection::fail_as_empty() const {
  std::size_t all = 0;
  std::size_t autos = 0;
  double first = NAN;
  double last = NAN;
  std::set<std::size_t> used_setups;
  source_.survey([&](const RowLabel& row) {
    if (!chosen_[row.field]) return;
    all += 1;
    autos += row.autocorrelation ? 1 : 0;
    first = std::fmin(first, row.time);
    last = std::fmax(last, row.time);
    if (row.setup) used_setups.insert(*row.setup);
  });
  std::set<int> ids;
  for (std::size_t setup = 0; setup < setups.size(); ++setup) {
    if (!used_setups.empty() && !used_setups.contains(setup)) continue;
    ids.insert(description.setups[setup].windows.begin(), description.setups[setup].windows.end());
  }

  std::string contents = fmt::format("{} rows", all);
  if (skip_autos) contents += fmt::format(", of which {} are autocorrelations", autos);
  if (!windows.empty()) contents += fmt::format(", in the windows {}", fmt::join(ids, ", "));
  if (times.limited())
    contents += fmt::format(", from {} to {} UTC", iso_time(first), iso_time(last));
  fail(ErrorKind::input, "{}: no row is selected; {} has {}", description.path.string(),
       named_field != nullptr ? "field " + to_string(*named_field) : "the file", contents);
}

bool Selection::has_correlation(const std::function<bool(Correlation)>& test) const {
  for (std::size_t setup = 0; setup < setups.size(); ++setup) {
    if (setups[setup].rows > 0 && std::ranges::any_of(description.setups[setup].labels, test)) {
      return true;
    }
  }
  return false;
}

std::string to_string(const Field& field) {
  return fmt::format("{} {}", field.id, quote(field.name));
}

std::string_view to_string(Phasing phasing) {
  constexpr std::array names = {"sidereal", "moving", "a drift scan", "unprojected", "near-field"};
  return names.at(static_cast<std::size_t>(phasing));
}

std::string_view to_string(PolConvention convention) {
  return convention == PolConvention::sum ? "sum" : "avg";
}

}  // namespace skymodel::io

#include <mutex>

#include "io/output/waiting.hpp"
#include "io/visibilities/formats.hpp"
#include "io/visibilities/ms/destination.hpp"
#include "io/visibilities/ms/output.hpp"
#include "io/visibilities/ms/stations.hpp"

namespace skymodel::io::ms {
namespace {

class MeasurementSet : public VisibilityFile {
 public:
  MeasurementSet(const std::filesystem::path& path, const OpenOptions& options)
      : to_write_(options.to_write),
        parts_(path, options),
        table_(Table::open(parts_.set())),
        header_(read_header(table_, options)),
        reader_(table_, header_) {
    header_.description.path = path;
    if (parts_.has_selection()) {
      header_.description.hidden_fields = other_field_names(table_, header_.description.fields);
    }
    for (const LockedTable& part : std::span(parts_.tables()).subspan(1)) {
      add_part(table_, Table::open(part.folder), header_);
    }
    if (!to_write_) return;
    for_each_history([&](const std::filesystem::path& folder) {
      histories_.push_back({folder, std::make_unique<Lock>(folder, true)});
      Revision::recover({&histories_.back(), 1});
    });
  }

  const Description& description() const override { return header_.description; }

  void survey(const std::function<void(const RowLabel&)>& visit) override {
    survey_part({0, description().rows}, visit);
  }

  void survey_part(IndexRange rows, const std::function<void(const RowLabel&)>& visit) override {
    const std::scoped_lock lock(reading_);
    at_set(description().path, ErrorKind::input, [&] { reader_.survey(rows, visit, true); });
  }

  void survey_without_uvw(const std::function<void(const RowLabel&)>& visit) override {
    at_set(description().path, ErrorKind::input, [&] {
      reader_.survey({0, description().rows}, visit, false);
    });
  }

  void check_destination(const Destination& destination) const override {
    at_set(description().path, ErrorKind::system, [&] {
      if (!to_write_) require_lockable();
      ms::check_destination(parts_, header_, destination);
    });
  }

  Warnings warnings_about(const Destination& destination, const std::vector<const Field*>& fields,
                          bool leaves_rows_out) const override {
    return at_set(description().path, ErrorKind::input, [&] {
      return destination_warnings(parts_, destination, fields, leaves_rows_out);
    });
  }

  std::unique_ptr<BlockSink> start_copy(const Destination& destination,
                                        const std::vector<std::string>& history,
                                        std::size_t memory) override {
    check_destination(destination);
    return at_set(description().path, ErrorKind::system, [&] {
      return std::make_unique<Output>(
          parts_, histories_,
          ColumnRequest{header_, destination, history, reader_.plan(memory, block_memory())});
    });
  }

  std::vector<Antenna> read_antennas() const override { return ms::read_antennas(table_, false); }

  std::shared_ptr<const StationTables> read_stations(StationKind kind) const override {
    return at_set(description().path, ErrorKind::input, [&] {
      auto tables = std::make_shared<StationTables>(ms::read_stations(table_, description(), kind));
      for (const LockedTable& part : std::span(parts_.tables()).subspan(1)) {
        require_same_stations(Table::open(part.folder), table_, description(), kind, *tables);
      }
      return tables;
    });
  }

  RowGranularity share(std::size_t memory) override {
    at_set(description().path, ErrorKind::input, [&] { reader_.plan(memory, block_memory()); });
    return {.block_rows = reader_.usual_rows(memory), .one_writer = true};
  }

  void queue(RowQueue rows) override { reader_.read_only(std::move(rows)); }

  bool read(Block& block) override {
    const std::scoped_lock lock(reading_);
    return at_set(description().path, ErrorKind::input, [&] { return reader_.read(block); });
  }

 private:
  /// Throws unless each can be changed.
  void for_each_history(const std::function<void(const std::filesystem::path&)>& visit) const {
    if (!header_.history.fault.empty()) {
      fail(cause::damaged, "{}; restore that folder from a copy, or move it out of the set",
           header_.history.fault);
    }
    for (const std::filesystem::path& folder : parts_.histories()) {
      at_set(parts_.is_plain() ? "HISTORY" : folder, ErrorKind::input, [&] {
        require_changeable(folder);
        visit(folder);
      });
    }
  }

  /// Throws what opening to write would. Only the process that holds the locks can tell who else
  /// has the set open.
  void require_lockable() const {
    for (const LockedTable& part : parts_.tables()) {
      parts_.at(part.folder, ErrorKind::system, [&] {
        require_changeable(part.folder);
        if (part.lock) part.lock->require_unshared();
      });
    }
    for_each_history([&](const std::filesystem::path& folder) {
      if (parts_.tables().front().lock) Lock(folder, false).require_unshared();
    });
  }

  bool to_write_;
  Parts parts_;
  std::vector<LockedTable> histories_;
  Table table_;
  Header header_;
  Reader reader_;
  std::mutex reading_;
};

}  // namespace

std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path,
                                     const OpenOptions& options) {
  return retry_while_locked(options.wait, [&] {
    return at_set(path, ErrorKind::input,
                  [&] { return std::make_unique<MeasurementSet>(path, options); });
  });
}

}  // namespace skymodel::io::ms

#include <cerrno>
#include <cstring>
#include <fstream>

#include <unistd.h>

#include "io/visibilities/formats.hpp"
#include "io/visibilities/ms/failure.hpp"
#include "io/visibilities/ms/output.hpp"

namespace skymodel::io::ms {
namespace {

/// Throws unless a Revision can change the table.
void require_changeable(const std::filesystem::path& table) {
  std::string start(64, ' ');
  std::ifstream(table / "table.dat", std::ios::binary).read(start.data(), std::ssize(start));
  if (start.find("RefTable") != std::string::npos) {
    fail(ErrorKind::unsupported,
         "this is a reference table, whose rows belong to another Measurement Set; give that one, "
         "or make a deep copy");
  }
  if (start.find("ConcatTable") != std::string::npos) {
    fail(ErrorKind::unsupported,
         "this is a multi-MS, whose rows belong to its parts; run skymodel on each of them (CASA "
         "keeps them in SUBMSS)");
  }
  if (exists(table / "table.mf") || exists(table / "table.mfh5")) {
    fail(ErrorKind::unsupported,
         "it keeps all its columns in one file (casacore's MultiFile), which cannot be changed "
         "safely; make a deep copy with separate files");
  }
  if (access(table.c_str(), W_OK) != 0 || access((table / "table.dat").c_str(), W_OK) != 0) {
    fail(ErrorKind::system, "cannot write to it: {}; the result has to go into a column of it",
         std::strerror(errno));
  }
  if (access((table / "table.lock").c_str(), W_OK) != 0 && errno != ENOENT) {
    fail(ErrorKind::system, "cannot write to its table.lock: {}", std::strerror(errno));
  }
}

/// A table under its lock. A writer starts by clearing what killed runs left.
struct LockedTable {
  static std::filesystem::path checked(const std::filesystem::path& folder, bool to_write) {
    if (to_write) require_changeable(folder);
    return folder;
  }

  LockedTable(const std::filesystem::path& folder, bool to_write, bool locked_for_us = false)
      : lock(locked_for_us ? nullptr : std::make_unique<Lock>(checked(folder, to_write), to_write)),
        table(Table::open(canonical(folder))) {
    if (to_write) Revision::clear_leftovers(table);
  }

  /// Those who read under a writer's lock are safe, since a Revision changes no old file.
  std::unique_ptr<Lock> lock;
  Table table;
};

class MeasurementSet : public VisibilityFile {
 public:
  MeasurementSet(const std::filesystem::path& path, const OpenOptions& options)
      : to_write_(options.to_write),
        set_(path, options.to_write, options.locked_for_us),
        header_(read_header(set_.table, options)),
        reader_(set_.table, header_) {
    header_.description.path = path;
    const auto history = set_.table.subtable("HISTORY");
    if (!options.to_write || !history) return;
    require_sound_history();
    at_place("HISTORY", [&] { history_.emplace(*history, true); });
  }

  const Description& description() const override { return header_.description; }

  void survey(const std::function<void(const RowLabel&)>& visit) override {
    at_set(description().path, ErrorKind::input, [&] { reader_.survey(visit); });
  }

  void check_destination(const Destination& destination) const override {
    at_set(description().path, ErrorKind::system, [&] {
      require_changeable(set_.table.folder());
      if (set_.lock && !to_write_) set_.lock->require_unshared();
      if (const auto history = set_.table.subtable("HISTORY"); history && !history_) {
        require_sound_history();
        at_place("HISTORY", [&] {
          require_changeable(*history);
          Lock(*history, false).require_unshared();
        });
      }
      ms::check_destination(set_.table, header_, destination);
    });
  }

  std::unique_ptr<BlockSink> start_copy(const Destination& destination,
                                        const std::vector<std::string>& history,
                                        std::size_t memory) override {
    check_destination(destination);
    return at_set(description().path, ErrorKind::system, [&] {
      const Output::Locks locks = {*set_.lock, history_ ? history_->lock.get() : nullptr};
      return std::make_unique<Output>(set_.table, header_, locks, destination, history,
                                      reader_.plan(memory, block_memory()));
    });
  }

  std::vector<Antenna> read_antennas() const override {
    return ms::read_antennas(set_.table, false);
  }

  RowGranularity share(std::size_t memory) override {
    at_set(description().path, ErrorKind::input, [&] { reader_.plan(memory, block_memory()); });
    return {.block_rows = reader_.usual_rows(memory), .one_writer = true};
  }

  void queue(RowQueue rows) override { reader_.read_only(std::move(rows)); }

  bool read(Block& block) override {
    return at_set(description().path, ErrorKind::input, [&] { return reader_.read(block); });
  }

 private:
  void require_sound_history() const {
    if (header_.history.fault.empty()) return;
    fail(ErrorKind::input, "{}; restore that folder from a copy, or move it out of the set",
         header_.history.fault);
  }

  bool to_write_;
  LockedTable set_;
  std::optional<LockedTable> history_;
  Header header_;
  Reader reader_;
};

}  // namespace

std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path,
                                     const OpenOptions& options) {
  return at_set(path, ErrorKind::input,
                [&] { return std::make_unique<MeasurementSet>(path, options); });
}

}  // namespace skymodel::io::ms

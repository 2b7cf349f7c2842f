#pragma once

#include <csignal>
#include <filesystem>
#include <vector>

namespace skymodel::io {

/// A hidden folder for unfinished work. It is removed with all that it holds: by the destructor, by
/// a signal handler, or, after a kill, by whoever asks for left_in().
class PendingFolder {
 public:
  /// While one exists, discard_all() waits, and so a signal cannot end the program.
  class Uninterrupted {
   public:
    Uninterrupted();
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;
    ~Uninterrupted();

   private:
    sigset_t former_ = {};
  };

  explicit PendingFolder(const std::filesystem::path& parent);
  PendingFolder(const PendingFolder&) = delete;
  PendingFolder& operator=(const PendingFolder&) = delete;
  ~PendingFolder();

  const std::filesystem::path& path() const { return path_; }

  /// From now on only remove() removes it. False if a signal handler has begun to.
  [[nodiscard]] bool hold();

  /// Follows no links. Safe in a signal handler.
  static void remove(const char* path) noexcept;

  static std::vector<std::filesystem::path> left_in(const std::filesystem::path& parent);

  /// Removes those that are not held. Safe in a signal handler.
  static void discard_all() noexcept;

 private:
  std::filesystem::path path_;
  bool listed_ = false;
  bool held_ = false;
};

}  // namespace skymodel::io

#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "cpu/isa.hpp"
#include "engine/layout.hpp"

namespace skymodel {

/// Runs a layout on the CPU. A block with only some of the channels gets a layout of its own, so
/// that it pays for no others. With no typical uvw to go by, so does one that is worth a grid.
class Mixture : public Engine {
 public:
  Mixture(std::shared_ptr<const Sources> sources, Options options, const cpu::Cores& cores);
  ~Mixture() override;

  /// For all the channels.
  const Layout& layout() const;

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) const override;
  std::string device() const override { return "cpu"; }

 private:
  class PartRunner;
  struct Plan;

  std::shared_ptr<const Plan> make_plan(Layout layout) const;
  std::shared_ptr<const Plan> plan_for_channels(std::size_t first, std::size_t count) const;
  std::shared_ptr<const Plan> plan_for(const VisibilityBlock& block) const;

  std::shared_ptr<const Sources> sources_;
  Options options_;
  cpu::Cores cores_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::size_t, std::size_t>, std::shared_ptr<const Plan>> plans_;
  std::shared_ptr<const Plan> whole_;
};

}  // namespace skymodel

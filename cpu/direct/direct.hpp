#pragma once

#include <memory>

#include "core/methods/engine.hpp"
#include "core/sky/sources.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// One vectorised sin/cos per term, with tiles of rows and channels shared among threads.
class Direct : public Engine {
 public:
  Direct(std::shared_ptr<const Sources> sources, double accuracy, const Cores& cores);

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) const override;
  std::string device() const override { return "cpu"; }

 private:
  std::shared_ptr<const Sources> sources_;
  bool in_float_;
  Cores cores_;
};

}  // namespace skymodel::cpu

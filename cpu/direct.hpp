#pragma once

#include "core/engine.hpp"
#include "core/sources.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// One vectorised sin/cos per term, with tiles of rows and channels shared among threads.
class Direct : public Engine {
 public:
  Direct(Sources sources, double accuracy, int threads, const Isa& isa = available_isas().front());

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) const override;
  std::string device() const override { return "cpu"; }

 private:
  Sources sources_;
  bool in_float_;
  int threads_;
  const DirectKernels* kernels_;
};

}  // namespace skymodel::cpu

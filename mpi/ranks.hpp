#pragma once

#include "core/methods/grid/slab.hpp"
#include "mpi/communicator.hpp"
#include "pipeline/ranks.hpp"

namespace skymodel::mpi {

/// The pipeline's seam, over two or more MPI ranks.
class Ranks : public io::Ranks, io::SlabImager {
 public:
  explicit Ranks(const Communicator& comm) : comm_(comm) {}

  int rank() const override { return comm_.rank(); }
  int size() const override { return comm_.size(); }
  void broadcast(Broadcast value) override;
  void gather(Gathered items) override;
  void reduce(Reduced value) override;
  void exchange(std::span<const float> sent, int to, std::span<float> received, int from) override;
  void abort() override { comm_.abort(); }
  std::vector<IndexRange> own_rows(const io::Selection& selection,
                                   const io::RowGranularity& granularity,
                                   double seconds_per_cell) override;

  // In shared_files.cpp.
  void require_shared(const io::Paths& paths) override;
  std::unique_ptr<io::VisibilityFile> open(const std::filesystem::path& path,
                                           const io::OpenOptions& options) override;
  std::unique_ptr<io::BlockSink> start_copy(io::VisibilityFile& file,
                                            const io::Destination& destination,
                                            const io::OutputRequest& job,
                                            std::size_t memory) override;

  // In slab_predictor.cpp and slab_imager.cpp.
  io::MakeJobPredictor slab_planner(const std::vector<io::Problem>& problems) override;
  io::SlabImager* slab_imager() override { return this; }
  Strip image(const ImagingPlan& plan, const GridDesign& design, std::size_t memory,
              const RowSource& source, int threads, Progress& progress) override;
  void gather_strips(Strip strip, const std::function<void(Strip&)>& take) override;

 private:
  const Communicator& comm_;
};

/// A slab of a grid for each rank, with FFTW-MPI's transpositions between them.
Decomposition decomposition_of(const Communicator& comm);

}  // namespace skymodel::mpi

#include "cuda/air/kernel.hpp"
#include "cuda/cuda.hpp"

namespace skymodel::cuda {
namespace {

class GpuAir : public air::Slab {
 public:
  GpuAir(const air::Shape& shape, std::span<const float> values, int gpu)
      : shape_(shape),
        on_host_(values.size()),
        now_(Buffer::upload(gpu, values)),
        next_(Buffer::on_gpu(gpu, values.size_bytes())),
        stream_(gpu) {}
  ~GpuAir() override { stream_.drain(); }

  void step() override {
    enqueue_air_step({shape_, now_.data<float>(), next_.data<float>()}, stream_);
    std::swap(now_, next_);
  }

  std::span<const float> read(int first_row, int rows) override {
    const std::ptrdiff_t first = shape_.index(0, 0, first_row, 0);
    const std::span values(&on_host_[first], rows * shape_.row_size());
    stream_.copy(values.data(), now_.data<float>() + first, values.size_bytes());
    stream_.synchronize();
    return values;
  }

  void write(int row, std::span<const float> values) override {
    stream_.copy(now_.data<float>() + shape_.index(0, 0, row, 0), values.data(),
                 values.size_bytes());
    stream_.synchronize();
  }

 private:
  air::Shape shape_;
  std::vector<float> on_host_;
  Buffer now_, next_;
  Stream stream_;
};

}  // namespace

std::unique_ptr<air::Slab> make_air(const air::Shape& shape, std::span<const float> values,
                                    int gpu) {
  return std::make_unique<GpuAir>(shape, values, gpu);
}

}  // namespace skymodel::cuda

#pragma once

#include <cstddef>

#include <ucontext.h>

namespace skymodel::emulation {

/// A function with a stack of its own, which runs only between `resume` and `suspend`.
class Fiber {
 public:
  /// `work` must never return or throw.
  explicit Fiber(void (*work)());
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  void resume();
  /// Called by `work`, to go back to whoever resumed it.
  void suspend();

 private:
  struct Context {
#ifdef __x86_64__
    void* stack_pointer = nullptr;
#else
    ucontext_t registers = {};
#endif
    // AddressSanitizer has to be told of each switch.
    const void* stack = nullptr;
    std::size_t stack_bytes = 0;
    void* fake_stack = nullptr;
  };

  static void start();
  static void leave(Context& from, Context& to);
  static void arrive(const Context& at, Context& from);

  void (*work_)();
  void* stack_;
  Context own_;
  Context resumer_;
};

}  // namespace skymodel::emulation

#include "tests/cuda/emulation/fiber.hpp"

#include <cstdlib>
#include <new>

#include "tests/cuda/emulation/sanitizer.hpp"

#ifdef __x86_64__
// swapcontext makes a system call, and the tests switch some 10^8 times. This pushes the registers
// that a callee must keep, changes stack, and pops the other side's.
extern "C" void skymodel_switch_stack(void** save, void* load);
asm(R"(
  .pushsection .text
skymodel_switch_stack:
  .irp name, rbp, rbx, r12, r13, r14, r15
  push %\name
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp name, r15, r14, r13, r12, rbx, rbp
  pop %\name
  .endr
  ret
  .popsection
)");
#endif

namespace skymodel::emulation {
namespace {

// Not a power of two, or the tops of all the stacks would share a few cache sets.
constexpr std::size_t stack_bytes = (64 << 10) + 320;

Fiber* resumed = nullptr;

}  // namespace

Fiber::Fiber(void (*work)()) : work_(work), stack_(::operator new(stack_bytes)) {
  own_.stack = stack_;
  own_.stack_bytes = stack_bytes;
#ifdef __x86_64__
  // Six registers, the address that the first switch returns to, and a null one above it.
  using Word = void (*)();
  auto* const frame = new (static_cast<char*>(stack_) + stack_bytes - 8 * sizeof(Word)) Word[8]();
  frame[6] = start;
  own_.stack_pointer = static_cast<void*>(frame);
#else
  getcontext(&own_.registers);
  own_.registers.uc_stack.ss_sp = stack_;
  own_.registers.uc_stack.ss_size = stack_bytes;
  makecontext(&own_.registers, start, 0);
#endif
}

Fiber::~Fiber() {
  ::operator delete(stack_);
}

void Fiber::resume() {
  resumed = this;
  leave(resumer_, own_);
  arrive(resumer_, own_);
}

void Fiber::suspend() {
  leave(own_, resumer_);
  arrive(own_, resumer_);
}

void Fiber::start() {
  arrive(resumed->own_, resumed->resumer_);
  resumed->work_();
  std::abort();
}

void Fiber::leave(Context& from, Context& to) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(&from.fake_stack, to.stack, to.stack_bytes);
#endif
#ifdef __x86_64__
  skymodel_switch_stack(&from.stack_pointer, to.stack_pointer);
#else
  swapcontext(&from.registers, &to.registers);
#endif
}

void Fiber::arrive([[maybe_unused]] const Context& at, [[maybe_unused]] Context& from) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(at.fake_stack, &from.stack, &from.stack_bytes);
#endif
}

}  // namespace skymodel::emulation

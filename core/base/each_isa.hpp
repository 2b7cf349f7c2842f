#pragma once

// Builds a function for each instruction set, for plain loops that the compiler can vectorise. It
// cannot be a template, and whatever it calls in those loops must be inlined.
#if defined(__x86_64__) && !defined(__clang__)  // Clang 22 fails to link some such functions.
#define SKYMODEL_FOR_EACH_ISA [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define SKYMODEL_FOR_EACH_ISA
#endif

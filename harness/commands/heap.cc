#include "harness/commands/heap.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "references/tensor/pages.h"

void conform::keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

// AddressSanitizer checks more with its own operator new. GCC and Clang announce it differently.
#if defined(__SANITIZE_ADDRESS__)
#define CONFORM_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define CONFORM_ADDRESS_SANITIZER
#endif
#endif

#ifndef CONFORM_ADDRESS_SANITIZER

void* operator new(size_t bytes) {
  void* memory = bytes < conform::kLeastAlignedBytes ? std::malloc(std::max<size_t>(bytes, 1))
                                                     : memalign(conform::kCacheLine, bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

#endif

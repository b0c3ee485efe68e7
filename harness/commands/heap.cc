#include "harness/commands/heap.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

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

// A buffer starts on a cache line, since a vector that straddles two costs twice as much to load or store.
void* operator new(size_t bytes) {
  constexpr size_t kLeastBuffer = 4096;
  constexpr size_t kCacheLine = 64;
  void* memory = bytes < kLeastBuffer ? std::malloc(std::max<size_t>(bytes, 1)) : memalign(kCacheLine, bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

#endif

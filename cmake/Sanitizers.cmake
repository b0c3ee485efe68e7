# CONFORM_SANITIZE: everything under AddressSanitizer and UndefinedBehaviorSanitizer. See docs/testing.md.

option(CONFORM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer (needs Clang)" OFF)
option(CONFORM_FUZZ_COVERAGE "Add the counters that guide libFuzzer to a sanitized build" OFF)
if(NOT CONFORM_SANITIZE)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "CONFORM_SANITIZE needs Clang for both C and C++. scripts/test-sanitized sets that up")
endif()

# The runtime is a shared library, so that a Python worker can preload it.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                OUTPUT_VARIABLE CONFORM_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS "${CONFORM_SANITIZER_RUNTIME}")
  message(FATAL_ERROR "Clang's sanitizer runtime was not found. On Debian it is libclang-rt-19-dev")
endif()
get_filename_component(runtime_folder "${CONFORM_SANITIZER_RUNTIME}" DIRECTORY)

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
set(CMAKE_C_FLAGS_RELEASE -O1)
set(CMAKE_CXX_FLAGS_RELEASE -O1)
add_compile_options(${sanitizers} "-fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/sanitizer_ignorelist.txt"
                    -gline-tables-only -fno-omit-frame-pointer
                    # Clang warns of a deprecated call inside libstdc++ 12's own stable_sort.
                    -Wno-deprecated-declarations)
add_compile_definitions(_GLIBCXX_ASSERTIONS CONFORM_SANITIZER_RUNTIME="${CONFORM_SANITIZER_RUNTIME}")
add_link_options(${sanitizers} -shared-libsan "LINKER:-rpath,${runtime_folder}")

function(conform_finish_sanitized_targets)
  # AddressSanitizer cannot follow the executor from one fiber's stack to another, and would keep the marks
  # of frames that were unwound. UndefinedBehaviorSanitizer still checks indices into local arrays.
  foreach(target conform_executor conform_sim_kernels)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE "SHELL:-mllvm -asan-stack=0")
    endif()
  endforeach()
  # Launching kernels takes no time, and optimising its instrumented code takes minutes.
  target_compile_options(conform_kernel_host PRIVATE -O0)
  if(CONFORM_FUZZ_COVERAGE)
    foreach(target conform_descriptions conform_formula conform_references conform_reports
                   conform_cases conform_running conform_harness)
      target_compile_options(${target} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
    endforeach()
  endif()
endfunction()
cmake_language(DEFER CALL conform_finish_sanitized_targets)

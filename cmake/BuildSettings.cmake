# Compiler settings shared by every target.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# -O3 costs half as much compile time again, and the hot loops are vectorised explicitly.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# A multiply and an add that the compiler fused would round differently from one machine to the next. Plain
# x86-64 has no such instruction.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" OR CMAKE_CXX_FLAGS MATCHES "-march|-mfma")
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-ffp-contract=off>")
endif()

find_program(CONFORM_CCACHE ccache)
if(CONFORM_CCACHE)
  foreach(language C CXX CUDA HIP)
    if(NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
      set(CMAKE_${language}_COMPILER_LAUNCHER "${CONFORM_CCACHE}")
    endif()
  endforeach()
endif()

# A conda compiler has a C library of its own, which the system's headers and libraries do not fit.
set(conda "$ENV{CONDA_PREFIX}")
if(conda)
  cmake_path(IS_PREFIX conda "${CMAKE_CXX_COMPILER}" is_conda_compiler)
  if(is_conda_compiler)
    list(APPEND CMAKE_PREFIX_PATH "${conda}")
    list(APPEND CMAKE_IGNORE_PREFIX_PATH / /usr)
  endif()
endif()

# pip leaves the number of jobs to Ninja, which knows nothing of memory.
if(SKBUILD AND NOT DEFINED ENV{CMAKE_BUILD_PARALLEL_LEVEL})
  execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/scripts/jobs"
    OUTPUT_VARIABLE jobs OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set_property(GLOBAL APPEND PROPERTY JOB_POOLS compile=${jobs})
  set(CMAKE_JOB_POOL_COMPILE compile)
endif()

# Designated initialisers leave members at their defaults on purpose.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")
if(CONFORM_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>")
endif()

# g++ 12 reports an overlapping copy inside std::string for code as plain as "a" + std::string("b").
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
endif()

# For code that touches no tensor's elements. LEVEL is 1, or g if it takes longer to optimise than it will ever run.
function(conform_optimise_lightly target level)
  if(CONFORM_SANITIZE AND level STREQUAL g)
    set(level 0)
  endif()
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${level}>)
endfunction()

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

# What describes a tensor. A worker links only this, since a backend may bring its own TBB or Highway.
set(description_sources tensor/dtype.cc tensor/layout.cc tensor/shape.cc tensor/suggest.cc)
add_library(conform_descriptions STATIC ${description_sources})
target_include_directories(conform_descriptions PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(conform_descriptions PUBLIC fmt::fmt)
target_compile_options(conform_descriptions PRIVATE -fno-math-errno)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cc)
list(REMOVE_ITEM sources ${description_sources} primitives/simd/gemm_eigen.cc)
add_library(conform_references STATIC ${sources})
target_link_libraries(conform_references PUBLIC conform_descriptions hwy::hwy PRIVATE TBB::tbb)
target_compile_options(conform_references PRIVATE -fno-math-errno)
# Highway includes each of these again for every instruction set.
set_source_files_properties(
  tensor/convert.cc tensor/interleave.cc primitives/simd/bounded_runs.cc
  primitives/simd/f32_sizes.cc primitives/simd/vector_math.cc
  operators/attention/flat_weights.cc operators/attention/spread.cc operators/int8_gemm/dot_products.cc
  operators/weight_norm/scale_elements.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# One build of Eigen's product per instruction set. Each is always optimised and never instrumented, so
# that it inlines what it uses of the standard library: a shared copy could reach a machine that lacks
# its instructions. tests/references checks that.
function(conform_add_gemm name)
  add_library(conform_gemm_${name} OBJECT primitives/simd/gemm_eigen.cc)
  target_include_directories(conform_gemm_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(conform_gemm_${name} PRIVATE Eigen3::Eigen)
  target_compile_definitions(conform_gemm_${name} PRIVATE
    CONFORM_GEMM_NAME=add_product_${name} Eigen=Eigen_${name} EIGEN_DONT_PARALLELIZE EIGEN_NO_DEBUG
    # The last bits of its form for tiny matrices depend on their addresses.
    EIGEN_GEMM_TO_COEFFBASED_THRESHOLD=1)
  target_compile_options(conform_gemm_${name} PRIVATE -O2 -fno-sanitize=all ${ARGN}
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
  target_sources(conform_references PRIVATE $<TARGET_OBJECTS:conform_gemm_${name}>)
endfunction()

conform_add_gemm(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  conform_add_gemm(avx2 -mavx2 -mfma)
  conform_add_gemm(avx512 -mavx512f -mavx512dq -mavx512vl -mfma)
endif()

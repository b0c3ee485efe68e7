find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

# What describes a tensor. A worker links only this, since a backend may bring its own TBB or Highway.
set(description_sources tensor/dtype.cc tensor/layout.cc tensor/shape.cc tensor/suggest.cc)
add_library(conform_descriptions STATIC ${description_sources})
target_include_directories(conform_descriptions PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(conform_descriptions PUBLIC fmt::fmt)
target_compile_options(conform_descriptions PRIVATE -fno-math-errno)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cc)
list(REMOVE_ITEM sources ${description_sources})
list(FILTER sources EXCLUDE REGEX "^formula/")
file(GLOB formula_sources CONFIGURE_DEPENDS formula/*.cc)
add_library(conform_formula OBJECT ${formula_sources})
target_link_libraries(conform_formula PRIVATE conform_descriptions)
conform_optimise_lightly(conform_formula 1)
add_library(conform_references STATIC ${sources} $<TARGET_OBJECTS:conform_formula>)
# Few processors have nothing later, and they run the scalar code.
target_compile_definitions(conform_references PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)")
target_link_libraries(conform_references PUBLIC conform_descriptions hwy::hwy PRIVATE TBB::tbb)
target_compile_options(conform_references PRIVATE -fno-math-errno)
# Highway includes each of these again for every instruction set.
set_source_files_properties(
  tensor/convert.cc tensor/interleave.cc primitives/simd/bounded_runs.cc primitives/simd/f32_sizes.cc
  primitives/simd/function_runs.cc primitives/simd/gemm.cc primitives/simd/product_errors.cc primitives/simd/vector_math.cc
  operators/attention/flat_weights.cc operators/attention/spread.cc operators/int8_gemm/packed_rows.cc
  operators/weight_norm/scale_elements.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

# What describes a tensor. A worker links only this, since a backend may bring its own TBB or Highway.
set(description_sources tensor/dtype.cc tensor/layout.cc tensor/shape.cc tensor/suggest.cc)
add_library(conform_descriptions STATIC ${description_sources})
target_include_directories(conform_descriptions PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(conform_descriptions PUBLIC fmt::fmt)
target_compile_options(conform_descriptions PRIVATE -fno-math-errno)

file(GLOB formula_sources CONFIGURE_DEPENDS formula/*.cc)
file(GLOB mistake_sources CONFIGURE_DEPENDS operators/*.cc operators/*/mistakes.cc operators/*/problems.cc)
foreach(part formula mistake)
  add_library(conform_${part} OBJECT ${${part}_sources})
  target_link_libraries(conform_${part} PRIVATE conform_descriptions)
  conform_optimise_lightly(conform_${part} 1)
endforeach()

file(GLOB simd_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" primitives/simd/*.cc)
list(APPEND simd_sources tensor/convert.cc tensor/interleave.cc operators/attention/flat_weights.cc
  operators/attention/spread.cc operators/int8_gemm/packed_rows.cc operators/weight_norm/scale_elements.cc)
add_library(conform_simd OBJECT ${simd_sources})
conform_compile_simd_whole(conform_simd)
target_link_libraries(conform_simd PUBLIC conform_descriptions hwy::hwy)
target_compile_options(conform_simd PRIVATE -fno-math-errno)
# Few processors have nothing later, and they run the scalar code.
target_compile_definitions(conform_simd PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cc)
list(REMOVE_ITEM sources ${description_sources} ${simd_sources})
list(FILTER sources EXCLUDE REGEX "^formula/|^operators/([^/]*|.*/mistakes|.*/problems)\\.cc")
add_library(conform_references STATIC ${sources})
target_link_libraries(conform_references PUBLIC conform_simd PRIVATE conform_formula conform_mistake TBB::tbb)
conform_compile_whole(conform_formula conform_mistake conform_references)
target_compile_options(conform_references PRIVATE -fno-math-errno)

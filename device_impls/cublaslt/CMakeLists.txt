# Host code alone, so the toolkit's headers and libraries are needed and its compiler is not.
set(roots HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH PATHS /usr/local/cuda)
find_path(CONFORM_CUBLASLT_INCLUDE_DIR cublasLt.h ${roots} PATH_SUFFIXES include)
find_library(CONFORM_CUBLASLT_LIBRARY cublasLt ${roots} PATH_SUFFIXES lib64 lib)
find_library(CONFORM_CUDART_LIBRARY cudart_static ${roots} PATH_SUFFIXES lib64 lib)
if(CONFORM_CUBLASLT_INCLUDE_DIR)
  file(STRINGS "${CONFORM_CUBLASLT_INCLUDE_DIR}/cublasLt.h" is_recent REGEX CUBLASLT_MATMUL_DESC_FAST_ACCUM)
endif()

conform_add_adapter(cublaslt FOR_NVIDIA
  NEEDS CONFORM_CUBLASLT_INCLUDE_DIR CONFORM_CUBLASLT_LIBRARY CONFORM_CUDART_LIBRARY is_recent
  MISSING "no CUDA toolkit with a recent cuBLASLt was found"
  SOURCES library.cc matrix.cc multiply.cc plugin.cc scaled.cc transform.cc)
if(TARGET conform_cublaslt)
  target_include_directories(conform_cublaslt SYSTEM PRIVATE "${CONFORM_CUBLASLT_INCLUDE_DIR}")
  target_link_libraries(conform_cublaslt PRIVATE
    "${CONFORM_CUBLASLT_LIBRARY}" "${CONFORM_CUDART_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS} rt)
endif()

# The library is loaded when the backend opens, so only its headers are needed, with the CUDA runtime.
set(roots HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH PATHS /usr/local/cuda)
find_path(CONFORM_CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ENV CUDNN_PATH ${roots} PATH_SUFFIXES include)
find_path(CONFORM_CUDART_INCLUDE_DIR cuda_runtime_api.h ${roots} PATH_SUFFIXES include)
find_library(CONFORM_CUDART_LIBRARY cudart_static ${roots} PATH_SUFFIXES lib64 lib)

conform_add_adapter(cudnn FOR_NVIDIA
  NEEDS CONFORM_CUDNN_INCLUDE_DIR CONFORM_CUDART_INCLUDE_DIR CONFORM_CUDART_LIBRARY
  MISSING "cuDNN 9's headers and a CUDA toolkit were not both found (CUDNN_PATH and CUDA_PATH are hints)"
  SOURCES attention.cc fixed_function.cc graph.cc graph_operators.cc library.cc plugin.cc)
if(TARGET conform_cudnn)
  target_include_directories(conform_cudnn SYSTEM PRIVATE
    "${CONFORM_CUDNN_INCLUDE_DIR}" "${CONFORM_CUDART_INCLUDE_DIR}")
  target_link_libraries(conform_cudnn PRIVATE "${CONFORM_CUDART_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS} rt)
endif()

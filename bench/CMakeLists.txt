# The benchmark's plugins and programs. They are installed only with `--component bench`.

function(conform_add_bench_plugin name source)
  add_library(conform_bench_${name} MODULE plugins/${source})
  target_link_libraries(conform_bench_${name} PRIVATE conform::abi)
  set_target_properties(conform_bench_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CONFORM_PRIVATE_DIR}/bench")
  install(TARGETS conform_bench_${name}
          LIBRARY DESTINATION ${CONFORM_PRIVATE_DIR}/bench COMPONENT bench EXCLUDE_FROM_ALL)
endfunction()

conform_add_bench_plugin(echo echo.cc)

add_executable(gemm_rate gemm_rate.cc "${PROJECT_SOURCE_DIR}/harness/commands/heap.cc")
set_source_files_properties(gemm_rate.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(gemm_rate PRIVATE conform_references)
set_target_properties(gemm_rate PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CONFORM_PRIVATE_DIR}/bench")
conform_set_run_path(gemm_rate "$ORIGIN/..")
install(TARGETS gemm_rate RUNTIME DESTINATION ${CONFORM_PRIVATE_DIR}/bench COMPONENT bench EXCLUDE_FROM_ALL)

if(TARGET conform_cuda)
  find_package(CUDAToolkit REQUIRED)
  conform_add_bench_plugin(timer timer.cc)
  target_link_libraries(conform_bench_timer PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()

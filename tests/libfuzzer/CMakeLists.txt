# Without the sanitizers these are not built, and only clang-tidy reads them.
foreach(reader cases formulas npy results)
  if(CONFORM_SANITIZE)
    add_executable(fuzz_${reader} ${reader}.cc)
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer -static-libsan)
    add_test(NAME libfuzzer_${reader}
      COMMAND "${PROJECT_SOURCE_DIR}/scripts/fuzz-readers" --build "${PROJECT_BINARY_DIR}" --replay ${reader})
  else()
    add_library(fuzz_${reader} OBJECT EXCLUDE_FROM_ALL ${reader}.cc)
  endif()
  target_link_libraries(fuzz_${reader} PRIVATE conform_harness)
endforeach()

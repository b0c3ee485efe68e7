# Declaring backends, and the summary of which were built.

# Makes the MODULE library TARGET the plugin behind `--backend NAME`.
function(conform_install_backend target name)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CONFORM_BACKEND_DIR}")
  conform_set_run_path(${target} "$ORIGIN/..")
  target_link_libraries(${target} PRIVATE conform::abi)
  install(TARGETS ${target} LIBRARY DESTINATION ${CONFORM_BACKEND_DIR})
  set(stem "${PROJECT_BINARY_DIR}/${CONFORM_BACKEND_DIR}/${name}")
  if(NOT EXISTS "${stem}.so")
    file(WRITE "${stem}.skipped" "no run has needed it yet. `scripts/conform backends` builds it\n")
  endif()
  add_custom_command(TARGET ${target} POST_BUILD COMMAND "${CMAKE_COMMAND}" -E rm -f "${stem}.skipped" VERBATIM)
  set_property(GLOBAL APPEND PROPERTY CONFORM_BACKEND_SUMMARY "${name}: built")
endfunction()

# Records why NAME is not built, for the summary and for `conform backends`.
function(conform_skip_backend name reason)
  set(stem "${PROJECT_BINARY_DIR}/${CONFORM_BACKEND_DIR}/${name}")
  file(REMOVE "${stem}.so")
  file(WRITE "${stem}.skipped" "${reason}\n")
  install(FILES "${stem}.skipped" DESTINATION ${CONFORM_BACKEND_DIR})
  set_property(GLOBAL APPEND PROPERTY CONFORM_BACKEND_SUMMARY "${name}: not built, ${reason}")
endfunction()

# With no --backend, conform runs the first of these that is available. Each is a name, then perhaps a glob for
# the files that show its device to be there, and the variable that can hide those devices.
function(conform_default_backends)
  list(JOIN ARGN "\n" names)
  file(WRITE "${PROJECT_BINARY_DIR}/${CONFORM_BACKEND_DIR}/defaults" "${names}\n")
  install(FILES "${PROJECT_BINARY_DIR}/${CONFORM_BACKEND_DIR}/defaults" DESTINATION ${CONFORM_BACKEND_DIR})
endfunction()

function(conform_print_backend_summary)
  get_property(lines GLOBAL PROPERTY CONFORM_BACKEND_SUMMARY)
  message(STATUS "Backends:")
  foreach(line IN LISTS lines)
    message(STATUS "  ${line}")
  endforeach()
endfunction()

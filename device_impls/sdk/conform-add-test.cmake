# conform_add_test(NAME <name> BACKENDS <backend>... [CASES <path>...] [BASELINE <file>] [SHARDS <count>]
#                  [OPTIONS <option of conform run>...])
#
# Adds a test that passes if the gate holds. A backend is the text of --backend, in which a plugin's target
# may stand for its path: `my_plugin,kernel=fast`. Paths are relative to the current source folder. The reports
# go to conform/<name>/ in the current build folder. With SHARDS, `ctest -j N` runs that many parts side by side.
cmake_policy(PUSH)
cmake_policy(VERSION 3.16)

function(_conform_run_arguments result)
  set(arguments run ${ARG_CASES})
  foreach(backend IN LISTS ARG_BACKENDS)
    string(REGEX MATCH "^([^,]*)(.*)$" _ "${backend}")
    if(TARGET "${CMAKE_MATCH_1}")
      set(backend "$<TARGET_FILE:${CMAKE_MATCH_1}>${CMAKE_MATCH_2}")
    endif()
    list(APPEND arguments --backend "${backend}")
  endforeach()
  if(DEFINED ARG_BASELINE)
    list(APPEND arguments --baseline "${ARG_BASELINE}")
  endif()
  set(${result} ${arguments} ${ARG_OPTIONS} PARENT_SCOPE)
endfunction()

function(conform_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "" "NAME;BASELINE;SHARDS" "BACKENDS;CASES;OPTIONS")
  if(DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "conform_add_test: unknown arguments: ${ARG_UNPARSED_ARGUMENTS}")
  elseif(DEFINED ARG_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "conform_add_test: no value follows ${ARG_KEYWORDS_MISSING_VALUES}")
  elseif(NOT DEFINED ARG_NAME OR NOT DEFINED ARG_BACKENDS)
    message(FATAL_ERROR "conform_add_test: NAME and BACKENDS are required")
  elseif(DEFINED ARG_SHARDS AND NOT ARG_SHARDS MATCHES "^[1-9][0-9]*$")
    message(FATAL_ERROR "conform_add_test: SHARDS takes a positive number, not '${ARG_SHARDS}'")
  elseif(NOT TARGET conform::conform)
    message(FATAL_ERROR "conform_add_test: this installation of conform has the header, but not the program")
  endif()

  _conform_run_arguments(run)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/conform/${ARG_NAME}")
  set(reports --json "${folder}/results.json" --junit "${folder}/junit.xml" --html "${folder}/report.html")
  set(place WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  if(NOT DEFINED ARG_SHARDS)
    add_test(NAME "${ARG_NAME}" COMMAND conform::conform ${run} ${reports} ${place})
    return()
  endif()

  # CTest skips a test whose setup fails, so a shard leaves status 1 for the merge to report. The second
  # fixture brings the merge in whenever a shard is chosen, so that no failure goes unreported.
  foreach(index RANGE 1 ${ARG_SHARDS})
    set(shard "${ARG_NAME}.shard-${index}")
    list(APPEND parts "${folder}/shard-${index}.json")
    add_test(NAME "${shard}" ${place}
      COMMAND sh -c [["$@" || test $? = 1]] sh $<TARGET_FILE:conform::conform> ${run}
              --shard ${index}/${ARG_SHARDS} --json "${folder}/shard-${index}.json")
    set_tests_properties("${shard}" PROPERTIES
      FIXTURES_SETUP "${ARG_NAME}.shards" FIXTURES_REQUIRED "${ARG_NAME}.merge")
  endforeach()
  add_test(NAME "${ARG_NAME}.clear" COMMAND "${CMAKE_COMMAND}" -E remove_directory "${folder}")
  set_tests_properties("${ARG_NAME}.clear" PROPERTIES FIXTURES_SETUP "${ARG_NAME}.merge")
  add_test(NAME "${ARG_NAME}" COMMAND conform::conform report ${parts} ${reports} ${place})
  set_tests_properties("${ARG_NAME}" PROPERTIES
    FIXTURES_REQUIRED "${ARG_NAME}.shards" FIXTURES_CLEANUP "${ARG_NAME}.merge")
endfunction()

cmake_policy(POP)

# Compiles each folder of a target as one file, since most of the time goes on the templates that they share.
# So names that are private to a file must differ within its folder.

# Makes one file of all these targets' folders, whose private names must then differ too.
function(conform_compile_whole)
  set_target_properties(${ARGN} PROPERTIES CONFORM_IS_ONE_FILE ON)
endfunction()

# The same for files that Highway includes again for each instruction set. It then includes them all.
function(conform_compile_simd_whole target)
  conform_compile_whole(${target})
  set(whole "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_0_cxx.cxx")
  set(name_it "#undef HWY_TARGET_INCLUDE\n#define HWY_TARGET_INCLUDE \"${whole}\"")
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD_CODE_BEFORE_INCLUDE "${name_it}\n#include <hwy/foreach_target.h>" UNITY_BUILD_CODE_AFTER_INCLUDE "${name_it}")
endfunction()

option(CONFORM_BATCHES "Compile each folder as one file" ON)
if(NOT CONFORM_BATCHES)
  return()
endif()

# g++ takes an included source for a header, whose classes should hold no private types.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>")

function(conform_group_by_folder directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.(cc|cu)$")
    list(LENGTH sources count)
    if(count LESS 2)
      continue()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(is_one_file ${target} CONFORM_IS_ONE_FILE)
    if(is_one_file)
      set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 0)
    endif()
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${directory}")
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()
  get_directory_property(subdirectories DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    conform_group_by_folder("${subdirectory}")
  endforeach()
endfunction()

cmake_language(DEFER CALL conform_group_by_folder "${PROJECT_SOURCE_DIR}")

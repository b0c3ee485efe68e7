# CPack runs this on the staged files. The .deb depends on the packages of the essential files' libraries,
# and the .tar.gz carries those libraries.
cmake_policy(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/CarryLibraries.cmake")

# CPack's own use of dpkg-shlibdeps takes every file, and so would demand ROCm and oneDNN.
function(conform_find_dependencies prefix files)
  set(scratch "${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps")
  file(WRITE "${scratch}/debian/control" "")
  execute_process(
    COMMAND dpkg-shlibdeps -O --ignore-missing-info "-l${prefix}/${CPACK_CONFORM_PRIVATE_DIR}" ${files}
    WORKING_DIRECTORY "${scratch}" OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  if(NOT output MATCHES "shlibs:Depends=([^\n]+)")
    message(FATAL_ERROR "dpkg-shlibdeps could not name the dependencies: ${errors}")
  endif()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

set(conform_prefix "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
list(TRANSFORM CPACK_CONFORM_ESSENTIAL_FILES PREPEND "${conform_prefix}/" OUTPUT_VARIABLE conform_patterns)
file(GLOB conform_files ${conform_patterns})
if(CPACK_GENERATOR STREQUAL DEB)
  conform_find_dependencies("${conform_prefix}" "${conform_files}")
else()
  conform_carry_libraries("${conform_prefix}" "${CPACK_CONFORM_PRIVATE_DIR}" "${conform_files}")
endif()

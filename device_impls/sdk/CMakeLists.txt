# What a plugin is built against. It is laid out in the build tree as in an install, and names no absolute
# path, so either can be a plugin's prefix and can be moved.
include(CMakePackageConfigHelpers)

function(conform_add_sdk_file source destination)
  configure_file("${source}" "${PROJECT_BINARY_DIR}/${destination}" ${ARGN})
  get_filename_component(folder "${destination}" DIRECTORY)
  install(FILES "${PROJECT_BINARY_DIR}/${destination}" DESTINATION "${folder}" COMPONENT sdk)
endfunction()

conform_add_sdk_file(../include/conform/backend.h include/conform/backend.h COPYONLY)
# backend.h falls back on this copy, so a plugin's author need not install DLPack.
conform_add_sdk_file("${DLPACK_INCLUDE_DIR}/dlpack/dlpack.h" include/conform/dlpack/dlpack.h COPYONLY)
conform_add_sdk_file(dlpack-LICENSE include/conform/dlpack/LICENSE COPYONLY)

# A plugin works with every later release.
write_basic_package_version_file(version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
conform_add_sdk_file("${CMAKE_CURRENT_BINARY_DIR}/version.cmake" share/cmake/conform/conform-config-version.cmake COPYONLY)
conform_add_sdk_file(conform-config.cmake share/cmake/conform/conform-config.cmake COPYONLY)
conform_add_sdk_file(conform-add-test.cmake share/cmake/conform/conform-add-test.cmake COPYONLY)
conform_add_sdk_file(conform.pc.in share/pkgconfig/conform.pc @ONLY)

# The build tree has the install tree's layout, so bin/conform finds its parts by the same relative
# paths in both. harness/system/installation.cc relies on these.

set(CONFORM_PRIVATE_DIR lib/conform)
set(CONFORM_BACKEND_DIR lib/conform/backends)
set(CONFORM_DATA_DIR share/conform)
# A wheel installs the tree inside the Python package.
if(SKBUILD)
  set(CONFORM_PACKAGE_DIR .)
else()
  set(CONFORM_PACKAGE_DIR lib/conform/python/conform)
endif()

# Gives installed targets the same run path in both trees: `own`, and where the build found other libraries.
# CMake would pad the build tree's with empty entries, which make the loader search the working directory.
function(conform_set_run_path targets own)
  set_target_properties(${targets} PROPERTIES
    INSTALL_RPATH "${own}" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
endfunction()

# `cpack` in the build folder makes a .deb and a .tar.gz. `pip wheel` installs the same tree into the Python package.

install(FILES README.md LICENSE DESTINATION share/doc/conform)
# Where Debian looks for it.
install(FILES LICENSE DESTINATION share/doc/conform RENAME copyright)
install(DIRECTORY docs examples DESTINATION share/doc/conform USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

if(SKBUILD)
  install(CODE "
    include(\"${CMAKE_CURRENT_LIST_DIR}/CarryLibraries.cmake\")
    set(tree \"\${CMAKE_INSTALL_PREFIX}\")
    file(GLOB files \"\${tree}/bin/conform\" \"\${tree}/${CONFORM_BACKEND_DIR}/sim*.so\")
    conform_carry_libraries(\"\${tree}\" ${CONFORM_PRIVATE_DIR} \"\${files}\")")
  return()
endif()

set(CPACK_GENERATOR TGZ)
find_program(CONFORM_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(CONFORM_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "conform-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The conform maintainers" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION "\
Runs YAML cases through a tensor backend and through float64 references,
and holds every element to an error bound derived for it. Includes the
stock suite, and the C header that a backend is built against.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3, python3-numpy")

# Every machine needs the libraries of these. The other backends are loaded only when they are asked for,
# and say which library they miss.
set(CPACK_CONFORM_ESSENTIAL_FILES
  bin/conform ${CONFORM_PRIVATE_DIR}/conform-worker ${CONFORM_PRIVATE_DIR}/*.so ${CONFORM_BACKEND_DIR}/sim*.so)
set(CPACK_CONFORM_PRIVATE_DIR ${CONFORM_PRIVATE_DIR})
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/PackageLibraries.cmake")

include(CPack)

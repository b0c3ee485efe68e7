# The package `conform`. Workers run it in the user's interpreter, and need only its Python files.
# The build tree links to each of them, so that the compiled module can lie among them.
set(package "${PROJECT_BINARY_DIR}/${CONFORM_PACKAGE_DIR}")
get_filename_component(parent "${package}" DIRECTORY)
if(IS_SYMLINK "${parent}")
  file(REMOVE "${parent}")
endif()
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/conform"
  conform/*.py conform/*.pyi conform/py.typed)
foreach(name IN LISTS files)
  get_filename_component(folder "${name}" DIRECTORY)
  file(MAKE_DIRECTORY "${package}/${folder}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/conform/${name}" "${package}/${name}" SYMBOLIC)
  install(FILES "conform/${name}" DESTINATION "${CONFORM_PACKAGE_DIR}/${folder}")
endforeach()

# conform._core, for `conform.check` and `conform verify`. It is built for the interpreter Python_EXECUTABLE.
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(Python_FOUND)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT nanobind_DIR OR CONFORM_SANITIZE)
  if(SKBUILD)
    message(FATAL_ERROR "The package needs Python's headers (python3-dev) and nanobind")
  endif()
  set_property(GLOBAL APPEND PROPERTY CONFORM_BACKEND_SUMMARY "(conform.check: not built, as it needs nanobind)")
  return()
endif()
find_package(nanobind 2.4 CONFIG REQUIRED)
set(CONFORM_MODULE_PYTHON "${Python_EXECUTABLE}" PARENT_SCOPE)
nanobind_add_module(_core STABLE_ABI NOSTRIP NB_SUPPRESS_WARNINGS
  "${PROJECT_SOURCE_DIR}/harness/python/module.cc" "${PROJECT_SOURCE_DIR}/harness/python/reference.cc")
target_link_libraries(_core PRIVATE conform_harness)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
file(RELATIVE_PATH to_libraries "${package}" "${PROJECT_BINARY_DIR}/${CONFORM_PRIVATE_DIR}")
conform_set_run_path(_core "$ORIGIN/${to_libraries}")
install(TARGETS _core LIBRARY DESTINATION "${CONFORM_PACKAGE_DIR}")

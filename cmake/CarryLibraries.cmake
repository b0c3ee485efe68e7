# Copies the shared libraries that some files need into `folder`, for machines on which one cannot install any.

function(conform_copy_licence library folder)
  execute_process(COMMAND dpkg-query --search "${library}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(package AND EXISTS "/usr/share/doc/${package}/copyright")
    configure_file("/usr/share/doc/${package}/copyright" "${folder}/${package}" COPYONLY)
  else()
    message(WARNING "The archive carries ${library}, but its licence was not found")
  endif()
endfunction()

function(conform_carry_libraries prefix folder files)
  # A GPU driver loads against the machine's own C and C++ runtimes.
  file(GET_RUNTIME_DEPENDENCIES MODULES ${files} RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES "^ld-linux" "^libconform" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
  foreach(library IN LISTS libraries)
    get_filename_component(name "${library}" NAME)
    file(REAL_PATH "${library}" library)
    file(COPY_FILE "${library}" "${prefix}/${folder}/${name}")
    conform_copy_licence("${library}" "${prefix}/share/doc/conform/licences")
  endforeach()
endfunction()

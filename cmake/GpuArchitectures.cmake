# Chooses the GPU architectures to compile for, where the user has named none.

set(CONFORM_GPUS AUTO CACHE STRING
  "The GPUs to compile for: AUTO (this machine's, or else all), ALL, or PRESENT (this machine's, or else none)")
set_property(CACHE CONFORM_GPUS PROPERTY STRINGS AUTO ALL PRESENT)
if(NOT CONFORM_GPUS MATCHES "^(AUTO|ALL|PRESENT)$")
  message(FATAL_ERROR "CONFORM_GPUS must be AUTO, ALL or PRESENT, not '${CONFORM_GPUS}'")
endif()

# A cluster's nodes share a build folder, so it remembers every GPU that it has been configured beside.
if(NOT CMAKE_CROSSCOMPILING)
  execute_process(COMMAND bash "${CMAKE_CURRENT_LIST_DIR}/../scripts/gpus" OUTPUT_VARIABLE gpus)
  string(REGEX MATCHALL "[a-z0-9_]+" gpus "${CONFORM_GPUS_SEEN};${gpus}")
  list(REMOVE_DUPLICATES gpus)
  set(CONFORM_GPUS_SEEN "${gpus}" CACHE INTERNAL "")
endif()

# Sets OUT to this machine's architectures that begin with PREFIX, or to nothing if all are wanted.
function(conform_own_gpus out prefix)
  set(own "")
  if(NOT CONFORM_GPUS STREQUAL "ALL")
    string(REGEX MATCHALL "${prefix}[0-9a-f]+" own "${CONFORM_GPUS_SEEN}")
  endif()
  set(${out} "${own}" PARENT_SCOPE)
endfunction()

# Sets OUT to a reason not to build the backend of the option SWITCH, if it could not run and was not asked for.
function(conform_require_gpu out switch prefix vendor)
  conform_own_gpus(own ${prefix})
  string(TOUPPER "${${switch}}" choice)
  if(CONFORM_GPUS STREQUAL "PRESENT" AND NOT own AND NOT choice MATCHES "^(ON|OFF)$")
    set(${out} "no ${vendor} GPU was found when building (-D${switch}=ON builds it anyway)" PARENT_SCOPE)
  endif()
endfunction()

# Sets OUT in the form of CMAKE_CUDA_ARCHITECTURES. It is empty if nvcc has dropped this machine's GPUs.
function(conform_choose_cuda_architectures out nvcc)
  execute_process(COMMAND "${nvcc}" --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(SORT known COMPARE NATURAL)
  conform_own_gpus(own sm_)
  list(TRANSFORM own REPLACE sm_ "")
  set(chosen "")
  # A GPU that is newer than nvcc runs the PTX of the nearest that it knows.
  foreach(gpu IN LISTS own)
    set(nearest "")
    foreach(architecture IN LISTS known)
      if(architecture LESS_EQUAL gpu)
        set(nearest ${architecture})
      endif()
    endforeach()
    list(APPEND chosen ${nearest})
  endforeach()
  if(NOT own)
    # Code for the first of a generation runs on the rest of it. The last has PTX too, for those to come.
    list(FILTER known INCLUDE REGEX "^(75|[89]0|[0-9][0-9]0)$")
    list(REMOVE_DUPLICATES known)
    list(JOIN known "-real;" chosen)
  endif()
  list(REMOVE_DUPLICATES chosen)
  set(${out} "${chosen}" PARENT_SCOPE)
endfunction()

# Sets OUT to those that the command in ARGN knows, of this machine's or else of CDNA and RDNA 2 to 4.
function(conform_choose_hip_architectures out)
  conform_own_gpus(wanted gfx)
  if(NOT wanted)
    set(wanted gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1102 gfx1150 gfx1151 gfx1200 gfx1201)
  endif()
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/probe_architecture")
  file(WRITE "${stem}.cu" "")
  set(chosen "")
  foreach(architecture IN LISTS wanted)
    execute_process(COMMAND ${ARGN} --offload-arch=${architecture} -nogpuinc -c "${stem}.cu" -o "${stem}.o"
                    RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      list(APPEND chosen ${architecture})
    endif()
  endforeach()
  set(${out} "${chosen}" PARENT_SCOPE)
endfunction()

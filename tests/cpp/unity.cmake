# Most of a build's time goes to the same headers and templates in file after file, so this has
# each folder compiled as one. Its files' private names must therefore differ.
# The kernels control their own headers and targets, and the methods all use the same names.
function(compile_folders_as_one target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  if(NOT MSVC)  # these would only warn of the joining
    target_compile_options(${target} PRIVATE
      -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(folder ${folder} NAME)
    if(NOT folder MATCHES "^(simd|methods)$")
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${folder})
    endif()
  endforeach()
endfunction()

find_library(CMOCKA_LIBRARY cmocka REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC hwlens_modules ${CMOCKA_LIBRARY})

# unit/MODULE/test_NAME.c becomes test_MODULE_NAME.
file(GLOB unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*/test_*.c)
foreach(source IN LISTS unit_tests)
  string(REGEX MATCH "unit/([^/]+)/test_(.+)\\.c" matched ${source})
  set(name test_${CMAKE_MATCH_1}_${CMAKE_MATCH_2})
  if(TARGET hwlens_${CMAKE_MATCH_1})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
  endif()
endforeach()

if(HWLENS_CORE_ONLY)
  return()
endif()

hwlens_tools(tests/tools tests test_support)

# fuzz/targets/NAME.c becomes fuzz-NAME: a fuzzer in a build for that, else it replays files.
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/targets/*.c)
foreach(source IN LISTS fuzz_targets)
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz-${name} ${source} fuzz/target.c)
  target_link_libraries(fuzz-${name} PRIVATE test_support)
  if(HWLENS_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz-${name} PRIVATE fuzz/replay.c)
  endif()
endforeach()

add_library(ml_task_fuzzed OBJECT fuzz/readers.cpp fuzz/main.cpp)
target_include_directories(ml_task_fuzzed PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(ml_task_fuzzed PUBLIC ml_task::cli)
if(ML_TASK_SANITIZERS MATCHES fuzzer)
  add_executable(ml_task_fuzz)
  target_link_libraries(ml_task_fuzz PRIVATE ml_task_fuzzed -fsanitize=fuzzer)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp end_to_end/*.cpp)
add_executable(ml_task_tests ${sources})
add_dependencies(ml_task_tests ml_task)
target_compile_options(ml_task_tests PRIVATE -O0) # they spend their time waiting, not computing
# With no absolute path in its objects, checkouts can share them through ccache.
target_compile_options(ml_task_tests PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
target_compile_definitions(ml_task_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(support/places.cpp PROPERTIES COMPILE_DEFINITIONS
  "ML_TASK_BINARY=\"$<TARGET_FILE:ml_task>\";ML_TASK_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
# libssl comes with the libraries. Naming it here would put it before libcurl, which needs it.
target_link_libraries(ml_task_tests PRIVATE ml_task_fuzzed deps::doctest Threads::Threads)

# Each case is a test of its own, so that ctest can run them side by side and count the skips.
find_file(doctest_module doctest.cmake REQUIRED
          PATHS ${CMAKE_SYSTEM_PREFIX_PATH} ${CMAKE_PREFIX_PATH}
          PATH_SUFFIXES lib/cmake/doctest share/cmake/doctest lib64/cmake/doctest)
include(${doctest_module})
doctest_discover_tests(ml_task_tests ADD_LABELS 0 PROPERTIES TIMEOUT 600
                       SKIP_REGULAR_EXPRESSION "SKIPPED:"
                       FAIL_REGULAR_EXPRESSION "assertions: +0 ")

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(ml_task ${sources})
target_include_directories(ml_task PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(ml_task PRIVATE ml_task::sweep ml_task::script ml_task::volc ml_task::slurm ml_task::local
                                      deps::cli11)

hwlens_module(api USES browse count print)
target_include_directories(hwlens_api PUBLIC ${PROJECT_SOURCE_DIR}/include)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 HWLENS_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
  -Wundef -Wvla -Wwrite-strings
  # Rows of tables leave out their trailing zeros.
  -Wno-missing-field-initializers)

if(HWLENS_WERROR)
  add_compile_options(-Werror)
endif()

if(HWLENS_SANITIZE)
  add_compile_options(-fsanitize=${HWLENS_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HWLENS_SANITIZE})
endif()

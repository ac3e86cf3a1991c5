# The page's style and scripts become C arrays.
set(scripts elements.js state.js tables.js cache_lines.js summary.js data.js code.js memory.js
  heat.js sharing.js flame.js comparison.js page.js)
set(arrays "#include \"render/html/assets.h\"\n")
foreach(kind style script)
  set(files page.css)
  if(kind STREQUAL script)
    set(files ${scripts})
  endif()
  string(APPEND arrays "const unsigned char hl_page_${kind}[] = {")
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/${file})
    file(READ html/${file} bytes HEX)
    string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
    string(APPEND arrays "${bytes}\n")
  endforeach()
  string(APPEND arrays "0};\n")
endforeach()
file(CONFIGURE OUTPUT assets.c CONTENT "${arrays}")

hwlens_module(render USES analysis metric topdown print
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/assets.c)

hwlens_module(import USES catalog count perfdata
  LIBRARIES PkgConfig::JANSSON PkgConfig::YAJL PkgConfig::LIBARCHIVE PkgConfig::ZLIB)

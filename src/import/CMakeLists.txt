hwlens_module(import USES base catalog metric LIBRARIES PkgConfig::JANSSON)

hwlens_module(terminal USES analysis record render LIBRARIES PkgConfig::NCURSES)

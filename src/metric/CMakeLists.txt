hwlens_module(metric USES base machine catalog)
if(TARGET hwlens_event)
  target_link_libraries(hwlens_metric PUBLIC hwlens_event)
endif()

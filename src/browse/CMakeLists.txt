hwlens_module(browse USES base machine catalog event metric)

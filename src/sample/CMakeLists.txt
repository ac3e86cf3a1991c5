hwlens_module(sample USES base machine)

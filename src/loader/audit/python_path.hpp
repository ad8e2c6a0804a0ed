#pragma once

namespace simt::loader {

/// Puts simt's entry back on PYTHONPATH, for a Python that a script starts as `PYTHONPATH=src python train.py`.
void restore_python_path();

}  // namespace simt::loader

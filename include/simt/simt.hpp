// Kernels as C++ lambdas: everything that such a program needs.
#pragma once

#include "simt/buffer.hpp"
#include "simt/launch.hpp"
#include "simt/report.hpp"
#include "simt/span.hpp"

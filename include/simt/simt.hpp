// The one header that a program needs to run C++ lambdas as kernels.
#pragma once

#include "simt/buffer.hpp"
#include "simt/launch.hpp"
#include "simt/report.hpp"
#include "simt/span.hpp"

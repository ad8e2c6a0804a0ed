// Macros that define a C function with the parameters of another. A wrong count of them does not compile.
#pragma once

#include <tuple>

namespace simt::api {

template <class Result, class... Parameters>
std::tuple<Parameters...> parameters_of(Result (*)(Parameters...));

}  // namespace simt::api

#define SIMT_EACH_1(item, function) item(function, 0)
#define SIMT_EACH_2(item, function) SIMT_EACH_1(item, function), item(function, 1)
#define SIMT_EACH_3(item, function) SIMT_EACH_2(item, function), item(function, 2)
#define SIMT_EACH_4(item, function) SIMT_EACH_3(item, function), item(function, 3)
#define SIMT_EACH_5(item, function) SIMT_EACH_4(item, function), item(function, 4)
#define SIMT_EACH_6(item, function) SIMT_EACH_5(item, function), item(function, 5)
#define SIMT_EACH_7(item, function) SIMT_EACH_6(item, function), item(function, 6)
#define SIMT_EACH_8(item, function) SIMT_EACH_7(item, function), item(function, 7)
#define SIMT_EACH_9(item, function) SIMT_EACH_8(item, function), item(function, 8)
#define SIMT_EACH_10(item, function) SIMT_EACH_9(item, function), item(function, 9)
#define SIMT_EACH_11(item, function) SIMT_EACH_10(item, function), item(function, 10)
#define SIMT_PARAMETER(function, i) std::tuple_element_t<i, decltype(simt::api::parameters_of(function))> argument##i
#define SIMT_ARGUMENT(function, i) argument##i

#define SIMT_PARAMETERS(function, count) SIMT_EACH_##count(SIMT_PARAMETER, function)
#define SIMT_ARGUMENTS(count) SIMT_EACH_##count(SIMT_ARGUMENT, )

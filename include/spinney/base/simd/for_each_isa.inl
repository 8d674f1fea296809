// Compiles the file named by SPINNEY_KERNELS once for each instruction set, into the namespaces
// detail::portable, detail::avx2 and detail::avx512. Users need no -march flag.
// SPINNEY_VECTOR_BYTES tells that file the width of a vector.

namespace spinney::detail::portable {
#define SPINNEY_VECTOR_BYTES 16
#include SPINNEY_KERNELS
#undef SPINNEY_VECTOR_BYTES
}  // namespace spinney::detail::portable

#ifdef __x86_64__
SPINNEY_BEGIN_TARGET("avx2,bmi,bmi2,popcnt")
namespace spinney::detail::avx2 {
#define SPINNEY_VECTOR_BYTES 32
#include SPINNEY_KERNELS
#undef SPINNEY_VECTOR_BYTES
}  // namespace spinney::detail::avx2
SPINNEY_END_TARGET

SPINNEY_BEGIN_TARGET("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl")
namespace spinney::detail::avx512 {
#define SPINNEY_VECTOR_BYTES 64
#include SPINNEY_KERNELS
#undef SPINNEY_VECTOR_BYTES
}  // namespace spinney::detail::avx512
SPINNEY_END_TARGET
#endif

#undef SPINNEY_KERNELS

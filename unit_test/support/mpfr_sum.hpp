// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The oracle for exact sums: MPFR, with enough bits to make no error.

#include <mpfr.h>

namespace test {

class Oracle {
 public:
  Oracle() {
    mpfr_init2(sum_, 4400);
    mpfr_init2(term_, 106);
    mpfr_set_zero(sum_, 1);
  }
  Oracle(Oracle const&) = delete;
  Oracle& operator=(Oracle const&) = delete;
  ~Oracle() { mpfr_clears(sum_, term_, nullptr); }

  void add_product(double a, double b) {
    mpfr_set_d(term_, a, MPFR_RNDN);
    mpfr_mul_d(term_, term_, b, MPFR_RNDN);
    mpfr_add(sum_, sum_, term_, MPFR_RNDN);
  }

  template <class T>
  [[nodiscard]] T value() const {
    if constexpr (sizeof(T) == 4) {
      return mpfr_get_flt(sum_, MPFR_RNDN);
    } else if constexpr (sizeof(T) > 8) {
      return mpfr_get_ld(sum_, MPFR_RNDN);
    } else {
      return mpfr_get_d(sum_, MPFR_RNDN);
    }
  }

 private:
  mpfr_t sum_;
  mpfr_t term_;
};

}  // namespace test

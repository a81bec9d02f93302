# SPDX-License-Identifier: BSD-3-Clause
# Shows Doxygen each public header as a user sees it.

# These calls lie in a namespace that only hides them from Kokkos.
s/^namespace detail::beyond_adl/extern "C++"/

# The primary template of ExactSum only refuses other types.
s/^class ExactSum<Value>/class ExactSum/

# The extrema inherit all their members, which Doxygen lists only if it sees the base.
/^namespace detail \{$/ {
  N
  N
  /The implementation of/ s/^namespace detail/extern "C++"/
}
s/: detail::((Located)?Extremum)<.*>/: public \1/

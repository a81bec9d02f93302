// SPDX-License-Identifier: BSD-3-Clause

// Misuse that types can show. Each case must fail with one static_assert, holding the quoted text.

#include <Kokkos_Core.hpp>
#ifdef OLD_KOKKOS
#undef KOKKOS_VERSION
#define KOKKOS_VERSION 40400
#endif

#include "all_headers.hpp"
#ifdef DUAL_VIEW
#include <Kokkos_DualView.hpp>
#endif

struct ProductOfInts {
  using value_type = int;
  KOKKOS_FUNCTION void init(int& product) const { product = 1; }
  KOKKOS_FUNCTION void join(int& into, int const& from) const { into *= from; }
  template <class T>
  KOKKOS_FUNCTION void operator()(int, T& partial, bool) const {
    partial *= 2;
  }
};

struct Add {
  KOKKOS_FUNCTION void operator()(int i, double& sum) const { sum += i; }
};

struct Item {
  KOKKOS_FUNCTION double operator()(int i) const { return i; }
  KOKKOS_FUNCTION double operator()(int i, int j) const { return i + j; }
};

struct Plain {
  double x;
};

struct AddPlain {
  KOKKOS_FUNCTION void operator()(int, Plain&) const {}
};

struct JoinByValue : Add {
  KOKKOS_FUNCTION void join(double, double const&) const {}
};

struct NonConstJoin : Add {
  KOKKOS_FUNCTION void join(double& into, double const& from) { into *= from; }
};

struct Halved : Add {
  KOKKOS_FUNCTION static void final(double& sum) { sum /= 2; }
};

struct HostOnly {
  double sum = 0;
  KOKKOS_FUNCTION void add(double x) { sum += x; }
  void merge(HostOnly const& other) { sum += other.sum; }
};

struct NoJoin {
  using reducer = NoJoin;
  using value_type = double;
  using result_view_type = Kokkos::View<double, Kokkos::HostSpace>;
  result_view_type result;
  [[nodiscard]] result_view_type view() const { return result; }
};

struct OwnFloatSum {
  float sum = 0;
  KOKKOS_FUNCTION void add(float x) { sum += x; }
  KOKKOS_FUNCTION void merge(OwnFloatSum const& other) { sum += other.sum; }
};

struct Forgetful {
  struct Tag {};
  KOKKOS_FUNCTION void operator()(int, double&) const {}
  KOKKOS_FUNCTION void operator()(Tag, int, double&, double) const {}
};

struct Destructible {
  KOKKOS_FUNCTION ~Destructible() {}  // NOLINT(modernize-use-equals-default)
  KOKKOS_FUNCTION void operator+=(Destructible const&) {}
};

struct NoAdd {
  KOKKOS_FUNCTION void merge(NoAdd const&) {}
};

struct FiveBytes {
  char bytes[5];
  KOKKOS_FUNCTION void merge(FiveBytes const&) {}
};

struct AddTwo {
  KOKKOS_FUNCTION void operator()(int, double&, double&) const {}
};

struct AddNorms {
  using value_type = sumac::Norm2<double>[];
  int value_count = 2;
  KOKKOS_FUNCTION void operator()(int, sumac::Norm2<double>*) const {}
};

struct RealBin {
  KOKKOS_FUNCTION Kokkos::pair<double, double> operator()(int) const { return {}; }
};

struct EveryOther {
  using offset_policy = EveryOther;
  using element_type = double;
  using reference = double&;
  using data_handle_type = double*;
  KOKKOS_FUNCTION static double& access(double* data, std::size_t i) { return data[2 * i]; }
};

using Exec = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;
using Teams = Kokkos::TeamPolicy<>;
using Sum = sumac::Sum<double>;
using PlaceInCube = sumac::MinLoc<double, Kokkos::Array<int, 3>>;

void misuse([[maybe_unused]] double x, [[maybe_unused]] Kokkos::View<double*> const& view) {
#if defined(NOT_AN_ACCUMULATOR)  // "not an accumulator"
  static_cast<void>(sumac::transform_reduce<Plain>(5, Item{}));
#elif defined(CONST_RESULT)                  // "const or a temporary"
  sumac::parallel_reduce(5, Add{}, 0.0);
#elif defined(WRONG_RESULT_TYPE)             // "does not match the call"
  float narrow = 0;
  sumac::parallel_reduce(5, Add{}, narrow);
#elif defined(NO_WAY_TO_COMBINE)             // "cannot be combined"
  Plain plain;
  sumac::parallel_reduce(5, AddPlain{}, plain);
#elif defined(NON_CONST_JOIN)                // "has the wrong signature"
  sumac::parallel_reduce(5, NonConstJoin{}, x);
#elif defined(NO_RESULT)                     // "nothing receives this reduction"
  sumac::parallel_reduce(5, Add{});
#elif defined(ARRAY_WITHOUT_LENGTH)          // "an array result needs a functor"
  sumac::parallel_reduce(5, Add{}, view);
#elif defined(ARRAY_OF_OTHER_TYPE)           // "the elements that value_type declares"
  sumac::parallel_reduce(5, AddNorms{}, sumac::into(view));
#elif defined(WRONG_LOCATION)                // "location type does not match"
  static_cast<void>(sumac::transform_reduce<sumac::MinLoc<double>>(
      Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {2, 2}), Item{}));
#elif defined(TRUNCATED_ITEMS)               // "cannot hold every item"
  static_cast<void>(sumac::transform_reduce<sumac::Min<int>>(5, Item{}));
#elif defined(TRUNCATED_IN_DERIVED)          // "cannot hold every item"
  struct Peak : sumac::Max<int> {};
  static_cast<void>(sumac::transform_reduce<Peak>(5, Item{}));
#elif defined(DOUBLE_IN_FLOAT_LOCATED)       // "cannot hold every item"
  static_cast<void>(sumac::reduce<sumac::MaxLoc<float>>(Exec(), view));
#elif defined(DOUBLE_IN_FLOAT_TOP_K)         // "cannot hold every item"
  sumac::TopK<float, 2>().add(x, 0);
#elif defined(DOUBLE_IN_FLOAT_EXACT)         // "cannot hold every item"
  static_cast<void>(sumac::reduce<sumac::ExactSum<float>>(Exec(), view));
#elif defined(DOUBLE_FACTOR_IN_FLOAT_EXACT)  // "cannot hold every item"
  sumac::ExactSum<Kokkos::complex<float>>().add_product(x, 1.0F);
#elif defined(DOUBLE_IN_OWN_FLOAT)           // "cannot hold every item"
  static_cast<void>(sumac::transform_reduce<OwnFloatSum>(5, Item{}));
#elif defined(LONG_IN_INT_MAX)               // "cannot hold every item"
  sumac::Max<int>().add(5'000'000'000);
#elif defined(REAL_IN_INT_SUM)               // "cannot hold every item"
  sumac::Sum<int>() += 0.75;
#elif defined(LONG_IN_INT_SUM)               // "cannot hold every item"
  sumac::Sum<int>() += std::int64_t{1};
#elif defined(LONG_LOCATION)                 // "cannot hold every index"
  sumac::MaxLoc<double, int>().add(x, 3'000'000'000);
#elif defined(LONG_LOCATION_IN_BRACES)       // "cannot hold every index"
  PlaceInCube().add(x, {1, view.size(), 2});
#elif defined(RESULT_BY_VALUE)               // "takes a result by value"
  sumac::parallel_reduce(5, KOKKOS_LAMBDA(int, [[maybe_unused]] float sum){}, x);
#elif defined(SECOND_RESULT_BY_VALUE)        // "takes a result by value"
  double y = 0;
  sumac::parallel_reduce(Kokkos::RangePolicy<Forgetful::Tag>(0, 5), Forgetful{}, x, y);
#elif defined(GENERIC_RESULT_BY_VALUE)       // "takes a result by value"
  sumac::parallel_reduce(Kokkos::RangePolicy<Host>(0, 5), [](int, auto) {}, x);
#elif defined(GENERIC_PARTIAL_BY_VALUE)      // "takes a result by value"
  sumac::parallel_scan(Kokkos::RangePolicy<Host>(0, 5), [](unsigned, auto, bool) {}, x);
#elif defined(GENERIC_IN_A_BOX_BY_VALUE)     // "takes a result by value"
  sumac::parallel_reduce(
      Kokkos::MDRangePolicy<Host, Kokkos::Rank<2>>({0, 0}, {3, 3}), [](int, int, auto) {}, x);
#elif defined(JOIN_BY_VALUE)                 // "has the wrong signature"
  sumac::parallel_reduce(5, JoinByValue{}, x);
#elif defined(INTO_ANOTHER_SIGN)             // "into can go on from a stored value only"
  std::uint64_t total = 0;
  sumac::reduce<sumac::Sum<int>>(Exec(), Kokkos::View<int*>(), sumac::into(total));
#elif defined(LONG_DOUBLE_IN_A_NORM)         // "cannot hold every item"
  sumac::Norm2<double>().add(1.0L);
#elif defined(PARTIAL_BY_VALUE)              // "takes a result by value"
  sumac::parallel_scan(5, KOKKOS_LAMBDA(int, double, bool){}, x);
#elif defined(OWNING_SUM)                    // "its type must own nothing"
  static_cast<void>(sizeof(sumac::Sum<std::string>));
#elif defined(CUDA_OWNING_VALUE)             // "destroys none"
  Destructible value;
  sumac::parallel_reduce(5, KOKKOS_LAMBDA(int, Destructible&){}, value);
#elif defined(SECOND_TEAM_RESULT)            // "takes one result and a bool"
  Kokkos::parallel_for(
      Kokkos::TeamPolicy<>(1, 1), KOKKOS_LAMBDA(Kokkos::TeamPolicy<>::member_type const& team) {
        double sum = 1;
        int count = 1;
        sumac::team_reduce(team, sum, count);
      });
#elif defined(FAST_MATH)                     // "would cost this accumulator its accuracy"
  sumac::CompensatedSum<double>().add(x);
#elif defined(MPI_OWNING_VALUE)              // "travel between ranks as bytes"
  std::string text;
  sumac::mpi::parallel_reduce(
      MPI_COMM_WORLD, Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 5),
      [](int, std::string& s) { s += 'x'; }, text);
#elif defined(CUDA_HOST_ONLY_MERGE)          // "HostOnly::merge"
  static_cast<void>(sumac::transform_reduce<HostOnly>(5, Item{}));
#elif defined(MPI_BARE_SCALAR)               // "Wrap a number"
  sumac::mpi::allreduce(MPI_COMM_WORLD, x, MPI_SUM);
#elif defined(MPI_NARROWING_OP)              // "take and give the elements"
  sumac::mpi::allreduce(Kokkos::DefaultExecutionSpace(), MPI_COMM_WORLD, view, sumac::Sum<int>());
#elif defined(REPEATED_AXIS)                 // "name each axis to reduce once"
  sumac::reduce_axes<sumac::Sum<double>, 0, 0>(Kokkos::DefaultExecutionSpace(),
                                               Kokkos::View<double***>(), view);
#elif defined(CHECK_INTO_A_COPY)             // "or a non-const Failures"
  sumac::Failures const captured;
  SUMAC_CHECK(captured, x > 0, 1, "negative");
#elif defined(MPI_CONST_VIEW)                // "must be non-const"
  sumac::mpi::broadcast(Kokkos::DefaultExecutionSpace(), MPI_COMM_WORLD, 0,
                        Kokkos::View<double const*>(view));
#elif defined(MPI_VIEW_WITHOUT_OP)           // "only accumulators and structs with .= need no op"
  sumac::mpi::allreduce(Kokkos::DefaultExecutionSpace(), MPI_COMM_WORLD, view);
#elif defined(OLD_KOKKOS)                    // "needs Kokkos 4.5 or later"
#elif defined(REDUCER_WITHOUT_JOIN)          // "a Kokkos reducer needs void join"
  sumac::parallel_reduce(5, Add{}, NoJoin{});
#elif defined(ARRAY_AMONG_RESULTS)           // "an array cannot be one of several"
  sumac::parallel_reduce(5, AddTwo{}, x, view);
#elif defined(REDUCER_OF_A_VECTOR)           // "takes a rank-0 View"
  sumac::reducer(Kokkos::View<Sum*>());
#elif defined(WRONG_FUNCTION)                // "the function does not match the policy"
  static_cast<void>(sumac::transform_reduce<Sum>(5, Add{}));
#elif defined(NO_ADD)                        // "has no add.. for this item"
  static_cast<void>(sumac::transform_reduce<NoAdd>(5, Item{}));
#elif defined(TRANSFORM_TEAMS)               // "transform_reduce takes a count"
  static_cast<void>(sumac::transform_reduce<Sum>(Teams(1, 1), Item{}));
#elif defined(LOCATION_IN_VIEW)              // "does not match the View"
  static_cast<void>(sumac::reduce<PlaceInCube>(Exec(), view));
#elif defined(LOCATION_ALONG_AXES)           // "does not match the axes"
  sumac::reduce_axes<PlaceInCube, 0>(Exec(), Kokkos::View<double**>(), view);
#elif defined(WRONG_OUTPUT)                  // "the output must be a non-const View"
  sumac::reduce_axes<Sum, 0>(Exec(), view, Kokkos::View<int>());
#elif defined(DUAL_VIEW)                     // "a DualView has two sides"
  static_cast<void>(sumac::reduce<Sum>(Exec(), Kokkos::DualView<double*>()));
#elif defined(MDSPAN_ACCESSOR)               // "an mdspan needs a strided layout"
  static_cast<void>(sumac::reduce<Sum>(
      Exec(),
      Kokkos::mdspan<double, Kokkos::extents<int, 5>, Kokkos::layout_right, EveryOther>(&x)));
#elif defined(INTO_A_PLACE)                  // "into can go on from a stored value only"
  sumac::blas::iamax(sumac::into(Kokkos::View<int>()), view);
#elif defined(TOO_FEW_ITEMS)                 // "takes an array of as many items"
  static_cast<void>(
      sumac::reduce<Kokkos::Array<Sum, 3>>(Exec(), Kokkos::View<Kokkos::Array<double, 2>*>()));
#elif defined(TEMPORARY_OUTPUT)              // "this range is a temporary"
  sumac::inclusive_scan<Sum>(Exec(), view, std::vector<double>(2));
#elif defined(FORGOTTEN_ACCUMULATOR)         // "name the accumulator and its type first"
  x = sumac::reduce(Exec(), view);
#elif defined(FORGOTTEN_BEFORE_AXES)         // "name the accumulator and its type first"
  sumac::reduce_axes<1>(Exec(), Kokkos::View<double**>(), view);
#elif defined(FORGOTTEN_TYPE)                // "name the accumulator and its type first"
  x = sumac::transform_reduce<sumac::Sum>("sum", 5, Item{});
#elif defined(FORGOTTEN_EXEC)       // "the arguments do not fit, reduce<A> takes ..label,. exec"
  x = sumac::reduce<Sum>("sum", view).value();
#elif defined(LABEL_AFTER_EXEC)     // "the arguments do not fit, reduce<A> takes"
  x = sumac::reduce<Sum>(Exec(), "sum", view).value();
#elif defined(LABEL_AFTER_A_COUNT)  // "the arguments do not fit, parallel_reduce takes"
  sumac::parallel_reduce(5, "sum", Add{}, x);
#elif defined(MPI_LABEL_AFTER_THE_ROOT)   // "the label comes right after the communicator"
  Sum sum;
  sumac::mpi::broadcast(MPI_COMM_WORLD, 0, "sum", sum);
#elif defined(SEGMENTS_WITHOUT_A_COLUMN)  // "the function of reduce_segments takes"
  sumac::reduce_segments<Sum>(
      Exec(), Kokkos::View<int*>(), KOKKOS_LAMBDA(int i) { return i; }, Kokkos::View<double**>());
#elif defined(EXEC_BEFORE_A_FUNCTION)     // "the arguments do not fit, inclusive_scan<A> takes"
  sumac::inclusive_scan<Sum>(Exec(), Item{}, view);
#elif defined(EXEC_BEFORE_A_COUNT)        // "the arguments do not fit, parallel_reduce takes"
  sumac::parallel_reduce(Exec(), 5, Add{}, x);
#elif defined(BLAS_INTO_A_VARIABLE)       // "the arguments do not fit, a BLAS call takes"
  sumac::blas::dot(x, view, view);
#elif defined( \
    MPI_LABEL_BEFORE_COMM)  // "the arguments do not fit, parallel_reduce takes .comm, .label"
  sumac::mpi::parallel_reduce("sum", MPI_COMM_WORLD, 5, Add{}, x);
#elif defined( \
    MPI_LABEL_AFTER_COMM)  // "the arguments do not fit, allreduce takes ..label,. exec, comm"
  sumac::mpi::allreduce(Exec(), MPI_COMM_WORLD, "sum", view, MPI_SUM);
#elif defined(MPI_FORGOTTEN_EXEC)        // "For a View, start with the execution space"
  sumac::mpi::allreduce(MPI_COMM_WORLD, view, MPI_SUM);
#elif defined(INTO_WIDER_VALUES)         // "into can go on from a stored value only"
  sumac::reduce_axes<sumac::Max<float>, 0>(Exec(), Kokkos::View<float**>(), sumac::into(view));
#elif defined(INTO_AFTER_FINAL)          // "has been through final"
  sumac::parallel_reduce(5, Halved{}, sumac::into(x));
#elif defined(INTO_A_TEMPORARY)          // "const or a temporary"
  sumac::parallel_reduce(5, Add{}, sumac::into(0.0));
#elif defined(OTHER_TYPED_RESULT)        // "the result must be a variable or a rank-0 View"
  sumac::transform_reduce<Sum>(5, Item{}, view);
#elif defined(SEGMENTS_AT_INDICES)       // "only reduce_axes and reduce_bins take"
  sumac::reduce_segments<Sum>(Exec(), Kokkos::View<int*>(), Item{}, sumac::at_indices(view));
#elif defined(RESULT_AT_INDICES)         // "only reduce_axes and reduce_bins take"
  sumac::parallel_reduce(5, Add{}, sumac::at_indices(Kokkos::View<double>()));
#elif defined(REAL_OFFSETS)              // "View of integer offsets"
  sumac::reduce_segments<Sum>(Exec(), view, Item{}, view);
#elif defined(OTHER_RUN_KEYS)            // "reduce_by_key takes rank-1 Views"
  sumac::reduce_by_key<Sum>(Exec(), Kokkos::View<int*>(), Item{}, view, view,
                            Kokkos::View<std::int64_t>());
#elif defined(BINS_OF_TEAMS)             // "reduce_bins takes a count"
  sumac::reduce_bins<Sum>(Teams(1, 1), Item{}, view);
#elif defined(NO_BIN)                    // "must return Kokkos::pair"
  sumac::reduce_bins<Sum>(5, Item{}, view);
#elif defined(REAL_BIN)                  // "a bin is an integer"
  sumac::reduce_bins<Sum>(5, RealBin{}, view);
#elif defined(REAL_COUNT)                // "the last result is a count"
  sumac::reduce_bins<Sum>(5, RealBin{}, view, x);
#elif defined(VIEW_IN_A_TEAM)            // "in a kernel, a result is a variable"
  Kokkos::parallel_for(
      Teams(1, 1),
      KOKKOS_LAMBDA(Teams::member_type const& team) { sumac::team_reduce(team, view); });
#elif defined(INTO_A_TEAM_MERGE)         // "already merges what the result holds"
  Kokkos::parallel_for(
      Teams(1, 1), KOKKOS_LAMBDA(Teams::member_type const& team) {
        double sum = 1;
        sumac::team_reduce(team, sumac::into(sum));
      });
#elif defined(NESTED_SCAN_OF_A_BOX)      // "a scan takes a range of one dimension"
  Kokkos::parallel_for(
      Teams(1, 1), KOKKOS_LAMBDA(Teams::member_type const& team) {
        sumac::parallel_scan(Kokkos::TeamThreadMDRange(team, 2, 2), [](int, int&, bool) {});
      });
#elif defined(NESTED_SCAN_OF_ANYTHING)   // "If T is generic, pass a total"
  Kokkos::parallel_for(
      Teams(1, 1), KOKKOS_LAMBDA(Teams::member_type const& team) {
        sumac::parallel_scan(Kokkos::TeamThreadRange(team, 2), [](int, auto&, bool) {});
      });
#elif defined(EXACT_INTEGERS)            // "ExactSum takes float, double"
  static_cast<void>(sumac::ExactSum<int>());
#elif defined(MOMENTS_OF_INTEGERS)       // "this accumulator takes float or double"
  static_cast<void>(sumac::Moments<int>());
#elif defined(LEAST_STRUCT)              // "the extrema and TopK take"
  static_cast<void>(sumac::Min<Plain>());
#elif defined(REAL_LOCATION)             // "a location must be an integer"
  static_cast<void>(sumac::MinLoc<double, double>());
#elif defined(TOP_NONE)                  // "a K of at least 1"
  static_cast<void>(sizeof(sumac::TopK<double, 0>));
#elif defined(COVARIANCE_OF_NONE)        // "at least one quantity"
  static_cast<void>(sizeof(sumac::Covariance<double, 0>));
#elif defined(CHECK_REAL_INDEX)          // "the index of a check"
  sumac::Failures failures;
  SUMAC_CHECK(failures, x > 0, x, "negative");
#elif defined(CHECK_FIVE_VALUES)         // "keeps up to 4 real numbers"
  sumac::Failures failures;
  SUMAC_CHECK(failures, x > 0, 1, "negative", x, x, x, x, x);
#elif defined(SCAN_OF_A_BOX)             // "a scan takes a count or a RangePolicy"
  sumac::parallel_scan(Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {1, 1}), Add{}, x);
#elif defined(SCAN_WITHOUT_FINAL)        // "the functor does not match the scan"
  sumac::parallel_scan(5, Add{}, x);
#elif defined(JOIN_OF_ANOTHER_TYPE)      // "init and join are for its value_type"
  sumac::parallel_scan(5, ProductOfInts{}, x);
#elif defined(SCAN_OF_A_MATRIX)          // "a scan reads and writes rank-1 Views"
  sumac::inclusive_scan<Sum>(Exec(), Kokkos::View<double**>(), view);
#elif defined(WEIGHTED_SUM)              // "takes no weights"
  sumac::reduce_bins<Sum>(
      5, KOKKOS_LAMBDA(int i) { return Kokkos::pair{i, sumac::weighted(1.0, 2.0)}; }, view);
#elif defined(CUDA_HIDDEN_BINS)          // "how many bins a __device__ lambda returns"
  using Pair = Kokkos::pair<int, double>;
  sumac::reduce_bins<sumac::CompensatedSum<double>>(
      5, [] __device__(int) { return Kokkos::Array<Pair, 2>{}; }, view);
#elif defined(BLAS_WITHOUT_RESULT)       // "a BLAS call takes vectors"
  x = sumac::blas::nrm2(Kokkos::View<double**>());
#elif defined(BLAS_MIXED_TYPES)          // "need one element type"
  x = sumac::blas::dot(view, Kokkos::View<float*>());
#elif defined(BLAS_REAL_PLACE)           // "of integers for iamax"
  sumac::blas::iamax(Kokkos::View<double>(), view);
#elif defined(BLAS_ROUNDED_TWICE)        // "also needs their precision"
  sumac::blas::reproducible::sum(Kokkos::View<float>(), view);
#elif defined(KERNELS_NO_MATRIX)         // "takes a KokkosSparse::CrsMatrix"
  sumac::sparse::reduce_rows<Sum>(Exec(), view, view);
#elif defined(MPI_RANGE_WITHOUT_OP)      // "need no op. Pass one last"
  std::vector<double> numbers(2);
  sumac::mpi::allreduce(MPI_COMM_WORLD, numbers);
#elif defined(MPI_OP_FOR_ACCUMULATORS)   // "Or it takes no op"
  std::vector<Sum> sums(2);
  sumac::mpi::allreduce(MPI_COMM_WORLD, sums, MPI_SUM);
#elif defined(MPI_CONST_RANGE)           // "const or a temporary"
  std::vector<Sum> const sums(2);
  sumac::mpi::allreduce(MPI_COMM_WORLD, sums);
#elif defined(SCATTER_OF_INTEGERS)       // "a Scatter's field holds floats or doubles"
  sumac::Scatter const scatter(Kokkos::View<int*>("counts", 3));
#elif defined(SCATTER_OF_A_DATA_TYPE)    // "a Scatter takes the type of its field"
  sumac::Scatter<double*> const scatter;
#elif defined(SCATTER_OF_OTHER_RANK)     // "takes one integer for each dimension"
  sumac::Scatter const scatter(view);
  Kokkos::parallel_for(1, KOKKOS_LAMBDA(int i) { scatter.access()(i, i) += 1; });
#elif defined(SCATTER_IN_INTEGERS)       // "collect takes a container of the field's rank"
  sumac::Scatter(view).collect(Kokkos::View<int*>());
#elif defined(FIXED_SUM_OF_INTEGERS)     // "FixedSum takes float or double"
  sumac::FixedSum<int> const sum;
#elif defined(GROUPS_IN_A_BOX)           // "group_by takes a count or a RangePolicy"
  sumac::group_by(Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {2, 2}), Item{},
                  Kokkos::View<int*>(), Kokkos::View<int*>());
#elif defined(GROUPS_IN_REALS)           // "the offsets and the order of group_by"
  sumac::group_by(5, KOKKOS_LAMBDA(int i) { return i; }, Kokkos::View<int*>(), view);
#elif defined(GROUPS_OF_REAL_KEYS)       // "the key of group_by returns an integer"
  sumac::group_by(5, Item{}, Kokkos::View<int*>(), Kokkos::View<int*>());
#elif defined(MPI_TEMPORARY_RANGE)       // "this range is a temporary"
  sumac::mpi::iallreduce(MPI_COMM_WORLD, std::vector<double>(2), MPI_SUM).wait();
#elif defined(MPI_OWNING_ELEMENTS)       // "travel between ranks as bytes"
  std::vector<std::string> names(2);
  sumac::mpi::broadcast(MPI_COMM_WORLD, 0, names);
#elif defined(MPI_INTO_A_VIEW)           // "takes no into"
  sumac::mpi::allreduce(Exec(), MPI_COMM_WORLD, view, sumac::into(view), MPI_SUM);
#elif defined(MPI_INTO_A_VALUE)          // "takes no into"
  Sum sum;
  sumac::mpi::allreduce(MPI_COMM_WORLD, sumac::into(sum));
#elif defined(MPI_NO_RESULT)             // "mpi::parallel_reduce needs a result"
  sumac::mpi::parallel_reduce(MPI_COMM_WORLD, 5, Add{});
#elif defined(MPI_OTHER_REDUCER)         // "value_type must be the View's element type"
  sumac::mpi::allreduce(Exec(), MPI_COMM_WORLD, Kokkos::View<float*>(), Kokkos::Sum<double>(x));
#elif defined(MPI_CUDA_OUT_OF_REACH)     // "cannot access the View"
  sumac::mpi::allreduce(Host(), MPI_COMM_WORLD, view, MPI_SUM);
#elif defined(CUDA_INPUT_OUT_OF_REACH)   // "cannot read the View"
  static_cast<void>(sumac::reduce<Sum>(Host(), view));
#elif defined(CUDA_OUTPUT_OUT_OF_REACH)  // "nor the host can write the output"
  sumac::reduce_axes<Sum, 0>(Host(), Kokkos::View<double**, Host>(), view);
#elif defined(CUDA_RAGGED_REDUCER)       // "would lose the last bytes"
  FiveBytes value;
  sumac::reducer(value);
#elif defined(CUDA_HOST_COLLECTOR)       // "the Collector is for another execution space"
  sumac::Collector<Sum, Host> const collector;
  Kokkos::parallel_for(
      Teams(1, 1),
      KOKKOS_LAMBDA(Teams::member_type const& team) { collector.contribute(team, {}); });
#endif
}

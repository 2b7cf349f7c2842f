! Predicts a source into Fortran's own arrays, through the C interface.
program arrays
  use, intrinsic :: iso_c_binding
  implicit none

  ! The structs of skymodel.h, field for field. Later versions accept them as they are.
  type, bind(c) :: component
    integer(c_size_t) :: size = 0
    real(c_double) :: flux(4) = 0, l = 0, m = 0
    type(c_ptr) :: origin = c_null_ptr
    integer(c_int) :: shape = 0, absolute_shape = 0
    real(c_double) :: major = 0, minor = 0, position_angle = 0
    integer(c_int) :: law = 0, parameter = 0
    real(c_double) :: reference_frequency = 0
    type(c_ptr) :: terms = c_null_ptr
    integer(c_size_t) :: term_count = 0
    real(c_double) :: rotation_measure = 0, band_start = 0, band_end = 0
  end type
  type, bind(c) :: observation
    integer(c_size_t) :: size = 0
    type(c_ptr) :: phase_centre = c_null_ptr, frequencies = c_null_ptr, channel_widths = c_null_ptr
    integer(c_size_t) :: channel_count = 0
    type(c_ptr) :: correlations = c_null_ptr
    integer(c_size_t) :: correlation_count = 0
    integer(c_int) :: pol_convention = 0, tracking = 0, sign = 0, reserved = 0
  end type
  type, bind(c) :: block
    integer(c_size_t) :: size = 0, rows = 0
    integer(c_int) :: uvw_type = 0, data_type = 0
    type(c_ptr) :: uvw = c_null_ptr
    integer(c_ptrdiff_t) :: uvw_strides(2) = 0
    real(c_double) :: uvw_to_metres = 0
    type(c_ptr) :: data = c_null_ptr
    integer(c_ptrdiff_t) :: data_strides(3) = 0
    integer(c_size_t) :: first_channel = 0, channel_count = 0
    type(c_ptr) :: flags = c_null_ptr
    integer(c_ptrdiff_t) :: flag_strides(3) = 0
    type(c_ptr) :: intervals = c_null_ptr
    integer(c_ptrdiff_t) :: interval_stride = 0
    type(c_ptr) :: cuda_stream = c_null_ptr, weights = c_null_ptr
    integer(c_ptrdiff_t) :: weight_strides(3) = 0
  end type

  interface
    integer(c_int) function skymodel_model_create(model) bind(c)
      import
      type(c_ptr) :: model
    end function
    integer(c_int) function skymodel_model_add_component(model, source) bind(c)
      import
      type(c_ptr), value :: model
      type(component) :: source
    end function
    integer(c_int) function skymodel_plan_create(plan, model, observed, options) bind(c)
      import
      type(c_ptr) :: plan
      type(c_ptr), value :: model, options
      type(observation) :: observed
    end function
    integer(c_int) function skymodel_predict(plan, rows) bind(c)
      import
      type(c_ptr), value :: plan
      type(block) :: rows
    end function
  end interface

  ! Fortran's first index runs fastest, so these are (u v w, row) and (channel, row).
  real(c_double), target :: uvw(3, 1) = reshape([250, 0, 0], [3, 1])
  real(c_double), target :: frequencies(2) = [299792458, 599584916]
  complex(c_float_complex), target, volatile :: data(2, 1)
  type(component) :: source
  type(observation) :: observed
  type(block) :: rows
  type(c_ptr) :: model, plan

  source = component(size=c_sizeof(source), flux=[3, 0, 0, 0], l=1d-3)
  observed = observation(size=c_sizeof(observed), frequencies=c_loc(frequencies), channel_count=2)
  rows = block(size=c_sizeof(rows), rows=1, uvw_type=8, uvw=c_loc(uvw), data_type=4, data=c_loc(data))
  if (skymodel_model_create(model) /= 0) error stop
  if (skymodel_model_add_component(model, source) /= 0) error stop
  if (skymodel_plan_create(plan, model, observed, c_null_ptr) /= 0) error stop
  if (skymodel_predict(plan, rows) /= 0) error stop
  print '(4f8.4)', data
end program

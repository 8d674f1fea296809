// from_rust MODEL: calls the C interface as a Rust service would, on the model of examples/from_c.c.

use std::ffi::{CStr, CString};
use std::os::raw::{c_char, c_int, c_void};
use std::ptr::null_mut;

type Handle = *mut c_void;

#[link(name = "spinney")]
extern "C" {
    fn spinney_model_load(path: *const c_char, out: *mut Handle, error: *mut Handle) -> c_int;
    fn spinney_model_predict(
        model: Handle,
        rows: *const f64,
        row_count: usize,
        column_count: usize,
        out: *mut f64,
        error: *mut Handle,
    ) -> c_int;
    fn spinney_model_free(model: Handle);
    fn spinney_error_message(error: Handle) -> *const c_char;
    fn spinney_error_free(error: Handle);
}

fn main() {
    let path = CString::new(std::env::args().nth(1).unwrap()).unwrap();
    let (mut model, mut error) = (null_mut(), null_mut());
    let rows = [50.0, 1.0, 30.0, 0.0];
    let mut rents = [0.0; 2];
    unsafe {
        assert_eq!(spinney_model_load(path.as_ptr(), &mut model, &mut error), 0);
        assert_eq!(spinney_model_predict(model, rows.as_ptr(), 2, 2, rents.as_mut_ptr(), &mut error), 0);
        assert_eq!(rents.map(f64::round), [800.0, 300.0]);

        assert_ne!(spinney_model_predict(model, rows.as_ptr(), 1, 4, rents.as_mut_ptr(), &mut error), 0);
        assert!(CStr::from_ptr(spinney_error_message(error)).to_str().unwrap().contains("2 features"));
        spinney_error_free(error);
        spinney_model_free(model);
    }
    println!("Served from Rust.");
}

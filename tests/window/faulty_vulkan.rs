//! Stands in for the Vulkan loader, and fails on request. The tests build this file alone, as a shared library.
//!
//! A file in the working folder that is named after a Vulkan function makes its next call return the error code that
//! the file holds, and is then removed. With `.always` after the name it stays.
#![allow(unsafe_code, dead_code, unreachable_pub)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

type LookUp = unsafe extern "C" fn(usize, *const c_char) -> usize;
/// Integers and pointers go in the same six registers, so this serves every function that can be made to fail.
type Call = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize) -> i32;

const FALLIBLE: [(&CStr, Call); 5] = [
    (c"vkQueueSubmit", call::<0>),
    (c"vkGetSemaphoreCounterValue", call::<1>),
    (c"vkAcquireNextImageKHR", call::<2>),
    (c"vkAllocateMemory", call::<3>),
    (c"vkCreateComputePipelines", call::<4>),
];
static REAL: [AtomicUsize; FALLIBLE.len()] = [const { AtomicUsize::new(0) }; FALLIBLE.len()];
static REAL_DEVICE_LOOK_UP: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> LookUp;
}

static REAL_LOOK_UP: LazyLock<LookUp> = LazyLock::new(|| {
    const RTLD_NOW: c_int = 2;
    let path = CString::new(std::env::var("REAL_VULKAN").unwrap()).unwrap();
    // SAFETY: the path is the loader's, which has this function.
    unsafe { dlsym(dlopen(path.as_ptr(), RTLD_NOW), c"vkGetInstanceProcAddr".as_ptr()) }
});

unsafe extern "C" fn call<const INDEX: usize>(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> i32 {
    let name = FALLIBLE[INDEX].0.to_str().unwrap();
    let code_in = |path: &str| std::fs::read_to_string(path).ok()?.parse().ok();
    let code = code_in(name).filter(|_| std::fs::remove_file(name).is_ok()).or(code_in(&format!("{name}.always")));
    // SAFETY: the real function was stored before this one was handed out, and gets the caller's arguments.
    code.unwrap_or_else(|| unsafe { std::mem::transmute::<usize, Call>(REAL[INDEX].load(Relaxed))(a, b, c, d, e, f) })
}

fn intercept(name: &CStr, real: usize) -> usize {
    if name == c"vkGetDeviceProcAddr" {
        REAL_DEVICE_LOOK_UP.store(real, Relaxed);
        return device_look_up as LookUp as usize;
    }
    FALLIBLE.iter().position(|fallible| fallible.0 == name && real != 0).map_or(real, |index| {
        REAL[index].store(real, Relaxed);
        FALLIBLE[index].1 as usize
    })
}

unsafe extern "C" fn device_look_up(device: usize, name: *const c_char) -> usize {
    // SAFETY: as in `call`, and Vulkan's names are C strings.
    unsafe {
        let real = std::mem::transmute::<usize, LookUp>(REAL_DEVICE_LOOK_UP.load(Relaxed));
        intercept(CStr::from_ptr(name), real(device, name))
    }
}

#[cfg_attr(not(test), unsafe(export_name = "vkGetInstanceProcAddr"))]
unsafe extern "C" fn instance_look_up(instance: usize, name: *const c_char) -> usize {
    // SAFETY: the caller's arguments are those of the real function, and Vulkan's names are C strings.
    unsafe { intercept(CStr::from_ptr(name), REAL_LOOK_UP(instance, name)) }
}

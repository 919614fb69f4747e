//! A camera and every picture option, saved as versioned JSON.

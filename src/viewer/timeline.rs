//! Where the user is on the camera path, and what they can ask of it.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Timeline {
    /// The frame at the playhead.
    pub frame: usize,
    /// The keyframe that edits apply to.
    pub selected: usize,
    /// While it plays, the playhead in frames, with its fraction.
    pub playing_at: Option<f64>,
    pub is_scrubbed: bool,
}

/// The settings of a path that leave its keyframes alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PathSetting {
    Seconds(f64),
    Fps(f64),
    Size([u32; 2]),
    Loops(bool),
    EvenSpeed(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PathCommand {
    /// The present view, after the selected keyframe.
    AddKeyframe,
    /// Also goes there.
    Select(usize),
    /// These four are for the selected keyframe. Its time is a fraction of the path's.
    Retime(f64),
    SwapWith(usize),
    ReplaceWithView,
    Delete,
    Set(PathSetting),

    /// These three replace the path.
    Orbit,
    Tour,
    Close,

    Seek(usize),
    Step {
        forwards: bool,
    },
    TogglePlaying,
    /// This many seconds have passed.
    Advance(f64),
    /// Compare a frame in this order with itself as sorted from the frame before.
    ShowPop(usize, crate::Order),
}

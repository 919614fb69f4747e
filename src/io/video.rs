//! Encodes frames as MP4, WebM or GIF, with ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::save::Draft;
use super::{Progress, TempFiles, paths, text, with_path};

const HOW_TO_INSTALL: &str = if cfg!(windows) {
    "`winget install ffmpeg`"
} else if cfg!(target_os = "macos") {
    "`brew install ffmpeg`"
} else {
    "your package manager, as in `sudo apt install ffmpeg`"
};
/// Browsers slow a faster GIF down.
const MAX_GIF_FPS: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Mp4,
    Webm,
    Gif,
}

impl Format {
    fn of(file: &Path) -> Option<Self> {
        let index = Video::EXTENSIONS.iter().position(|&it| it == paths::extension(file))?;
        Some([Self::Mp4, Self::Webm, Self::Gif][index])
    }

    fn encoder(self) -> &'static str {
        ["libx264", "libvpx-vp9", "gif"][self as usize]
    }
}

/// A video that is being written. Dropped before [`Video::finish`], it leaves nothing behind.
pub(crate) struct Video {
    path: PathBuf,
    format: Format,
    fps: f64,
    /// It starts with the first frame. Declared before the file, so that it has ended when that is removed.
    ffmpeg: Option<Ffmpeg>,
    draft: Draft,
}

impl Video {
    pub(crate) const EXTENSIONS: [&str; 3] = ["mp4", "webm", "gif"];

    pub(crate) fn is_named(file: &Path) -> bool {
        Format::of(file).is_some()
    }

    /// Fails now if the file cannot be written, or ffmpeg cannot encode it.
    pub(crate) fn new(path: &Path, fps: f64) -> crate::Result<Self> {
        with_path(path, || {
            let format = Format::of(path).context("a video's name must end in .mp4, .webm or .gif")?;
            let listing = match ffmpeg().arg("-encoders").stdin(Stdio::null()).output() {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    bail!("a video needs ffmpeg, which is not on the PATH; install it with {HOW_TO_INSTALL}")
                }
                listing => listing.context("ffmpeg could not be started")?.stdout,
            };
            let encoder = format.encoder();
            ensure!(
                text::decode(&listing).split_whitespace().any(|word| word == encoder),
                "this ffmpeg has no {encoder} encoder; install a full build, or choose another of .mp4, .webm and .gif"
            );
            Ok(Self { path: path.into(), format, fps, ffmpeg: None, draft: Draft::of(path)? })
        })
    }

    /// Before the first frame.
    pub(crate) fn set_fps(&mut self, fps: f64) {
        self.fps = fps;
    }

    /// Takes R, G, B bytes, or those with a fourth that is ignored. All frames have one size.
    pub(crate) fn write(&mut self, size: [u32; 2], bytes: &[u8]) -> crate::Result<()> {
        with_path(&self.path.clone(), || {
            let ffmpeg = match self.ffmpeg.take() {
                Some(ffmpeg) => ffmpeg,
                None => self.start(size, bytes.len() == 3 * size[0] as usize * size[1] as usize)?,
            };
            self.ffmpeg.insert(ffmpeg).write(bytes)
        })
    }

    fn start(&mut self, [width, height]: [u32; 2], is_packed: bool) -> Result<Ffmpeg> {
        let (mut command, layout) = (ffmpeg(), if is_packed { "rgb24" } else { "rgb0" });
        let input = format!("-f rawvideo -pixel_format {layout} -video_size {width}x{height} -framerate {}", self.fps);
        command.args(input.split(' ')).args(["-i", "pipe:0"]);
        // Chroma has half the resolution, so the sides must be even.
        let (right, bottom) = (width % 2, height % 2);
        let to_yuv = format!(
            "-vf format=gbrp,pad=iw+{right}:ih+{bottom},fillborders=right={right}:bottom={bottom}:mode=smear,\
             scale=out_color_matrix=bt709:out_range=tv:flags=lanczos+accurate_rnd,format=yuv420p,\
             setparams=range=tv:color_primaries=bt709:color_trc=bt709:colorspace=bt709 \
             -color_range tv -color_primaries bt709 -color_trc bt709 -colorspace bt709 -c:v {}",
            self.format.encoder()
        );
        let output = match self.format {
            Format::Mp4 => format!(
                "{to_yuv} -crf 12 -preset fast -tune psnr -x264-params chroma-qp-offset=-4 -movflags +faststart -f mp4"
            ),
            Format::Webm => format!("{to_yuv} -crf 15 -b:v 0 -cpu-used 4 -row-mt 1 -f webm"),
            // A palette for each frame needs no second pass, and no dither to hide too few colours.
            Format::Gif => {
                let slower = if self.fps > MAX_GIF_FPS { format!("fps={MAX_GIF_FPS},") } else { String::new() };
                format!(
                    "-vf {slower}split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none -f gif"
                )
            }
        };
        Ffmpeg::spawn(command.args(output.split(' ')).arg(file_url(self.draft.path())?))
    }

    /// Waits for the encoder, and only then replaces the file.
    pub(crate) fn finish(mut self, progress: &Progress) -> crate::Result<()> {
        with_path(&self.path.clone(), || {
            self.ffmpeg.take().context("the video has no frames")?.wait(progress)?;
            self.draft.commit()
        })
    }
}

fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    // Without -xerror, some versions report success after a write has failed.
    command.args(["-hide_banner", "-nostdin", "-loglevel", "error", "-xerror", "-y"]);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command
}

/// With its protocol in front, no name can pass for an option or for another protocol.
fn file_url(file: &Path) -> Result<OsString> {
    Ok(OsString::from_iter(["file:".into(), std::path::absolute(file)?.into_os_string()]))
}

/// A running ffmpeg. Dropping this ends it.
struct Ffmpeg {
    child: Arc<Mutex<Child>>,
    input: Option<ChildStdin>,
    /// A file, since a pipe that fills up would stop it.
    errors: File,
}

impl Ffmpeg {
    fn spawn(command: &mut Command) -> Result<Self> {
        let errors = tempfile::tempfile().context("no temporary file can be made for ffmpeg's messages")?;
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(errors.try_clone()?);
        let child = TempFiles::spawn_writer(command).context("ffmpeg could not be started")?;
        let input = child.lock().unwrap_or_else(PoisonError::into_inner).stdin.take();
        Ok(Self { child, input, errors })
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let Some(Err(error)) = self.input.as_mut().map(|input| input.write_all(bytes)) else { return Ok(()) };
        self.wait(&Progress::default())?;
        Err(error).context("ffmpeg took no more frames")
    }

    fn wait(&mut self, progress: &Progress) -> Result<()> {
        self.input = None;
        let status = loop {
            progress.advance(0.0)?;
            if let Some(status) = self.child.lock().unwrap_or_else(PoisonError::into_inner).try_wait()? {
                break status;
            }
            std::thread::sleep(Duration::from_millis(10));
        };
        let mut errors = Vec::new();
        self.errors.rewind()?;
        Read::take(&self.errors, 400).read_to_end(&mut errors)?;
        let said = text::decode(&errors).lines().next().map(|line| format!(": {line}")).unwrap_or_default();
        ensure!(status.success(), "ffmpeg failed ({status}){said}");
        Ok(())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        TempFiles::end_writer(&self.child);
    }
}

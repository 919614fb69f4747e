//! A view as a command line.

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use super::ViewFile;
use crate::error::require;
use crate::options::Runs;
use crate::{Error, Lens, Result, View, io};

/// The limit of a `cmd.exe` line, and that of one argument on Linux.
const MAX_LINE_BYTES: usize = if cfg!(windows) { 8191 } else { 131_071 };

impl ViewFile {
    /// The `splatscope render` line that draws this view of a scene, from any folder, quoted for this system's shell.
    /// `level` is a streamed scene's level of detail. It fails if more splats are hidden than a line can list.
    pub(crate) fn command(&self, scene: &Path, level: Option<u32>) -> Result<String> {
        self.validate()?;
        let mut words = vec!["splatscope".into(), "render".into(), scene_word(scene)?];
        let level = ("--level", level.map(|level| level.to_string()));
        for (flag, value) in [level].into_iter().chain(self.camera_flags()).chain(self.other_flags()) {
            words.extend(value.into_iter().flat_map(|value| [flag.into(), value]));
        }
        words.extend(self.options.flags().flat_map(<[String; 2]>::from));
        words.extend(["-o".into(), "picture.png".into()]);
        let quote = if cfg!(windows) { quote_for_windows } else { quote_for_sh };
        let line = words.iter().map(|word| quote(word)).collect::<Result<Vec<_>>>()?.join(" ");
        require!(line.len() <= MAX_LINE_BYTES, "too many splats are hidden for a command line; save a view file");
        Ok(line)
    }

    fn camera_flags(&self) -> [(&'static str, Option<String>); 7] {
        let camera = &self.camera;
        [
            ("--eye", Some(list(&camera.position.to_array()))),
            ("--rotation", Some(list(&camera.world_from_camera.transpose().to_cols_array()))),
            ("--size", Some(format!("{}x{}", camera.width, camera.height))),
            ("--lens", unless(camera.lens, Lens::default())),
            ("--intrinsics", Some(list([camera.focal, camera.principal_point].map(<[f64; 2]>::from).as_flattened()))),
            ("--distortion", (!camera.distortion.is_none()).then(|| list(&camera.distortion.terms()))),
            ("--distortion-model", camera.distortion.model.text()),
        ]
    }

    /// Flags at their defaults are left out.
    fn other_flags(&self) -> Vec<(&'static str, Option<String>)> {
        let options = &self.options;
        let background = options.background.map(|color| list(&color));
        let range = self.range.as_ref().filter(|_| options.view != View::Color);
        vec![
            ("--range", range.map(|range| list(&[range.start(), range.end()]))),
            ("--background", if options.transparent { Some("transparent".into()) } else { background }),
            (
                "--skip-tiles",
                unless(options.mask.as_deref().map(Runs::of_skipped_tiles).unwrap_or_default(), Runs::default()),
            ),
            ("--hide", unless(Runs::of(options.hidden.iter().flat_map(|hidden| hidden.iter())), Runs::default())),
        ]
    }
}

fn unless<T: PartialEq + ToString>(value: T, default: T) -> Option<String> {
    (value != default).then(|| value.to_string())
}

/// Floats print with just enough digits to read back exactly.
fn list(numbers: &[impl Debug]) -> String {
    numbers.iter().map(|number| format!("{number:?}")).collect::<Vec<_>>().join(",")
}

fn scene_word(scene: &Path) -> Result<String> {
    if scene.as_os_str() == io::DEMO {
        return Ok(io::DEMO.into());
    }
    let file_error = |cause: String| Error::File { path: scene.into(), cause };
    // Without a final separator, which on Windows would escape the closing quote.
    let absolute_path: PathBuf = match io::is_url(scene) {
        true => scene.into(),
        false => std::path::absolute(scene).map_err(|error| file_error(error.to_string()))?.components().collect(),
    };
    // Pasted into a terminal, a control character acts even between quotes.
    let word = absolute_path.to_str().filter(|word| !word.contains(char::is_control));
    word.map(String::from).ok_or_else(|| file_error("this path cannot be typed in a command; rename it".into()))
}

fn quote_for_sh(word: &str) -> Result<String> {
    shlex::try_quote(word).map(String::from).map_err(|error| Error::Invalid(error.to_string()))
}

/// Double quotes work in both PowerShell and `cmd.exe`. For a word that either would expand in them, PowerShell's
/// single quotes are used. No path on Windows holds a double quote.
pub(super) fn quote_for_windows(word: &str) -> Result<String> {
    const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
    Ok(if word.contains(['$', '`', '%', '“', '”', '„']) {
        let doubled = word.chars().flat_map(|c| vec![c; 1 + usize::from(SINGLE_QUOTES.contains(&c))]);
        format!("'{}'", doubled.collect::<String>())
    } else if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:\\".contains(c)) {
        word.into()
    } else {
        format!("\"{word}\"")
    })
}

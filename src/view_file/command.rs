//! A view, or the edits of a scene, as a command line.

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use glam::DVec3;

use super::{CompareMode, NamedFile, SavedComparison, SecondPicture, ViewFile};
use crate::document::Edit;
use crate::error::require;
use crate::io::Conversion;
use crate::options::Runs;
use crate::scene::Similarity;
use crate::{Error, IndexSet, Lens, Options, Result, View};

/// The limit of a `cmd.exe` line, and that of one argument on Linux.
const MAX_LINE_BYTES: usize = if cfg!(windows) { 8191 } else { 131_071 };

/// Each with its value, if it takes one.
type Flags = Vec<(&'static str, Option<String>)>;

/// Each line works from any folder, and is quoted for this system's shell. It fails if more splats are hidden than a line
/// can list.
impl ViewFile {
    /// The `render` line that draws this view or, for a comparison, the `compare` line that measures it.
    pub(crate) fn picture_command(&self) -> Result<String> {
        let Some(SavedComparison { against, mode, gain, .. }) = &self.comparison else {
            return self.command("render", true, vec![("-o", Some("picture.png".into()))]);
        };
        let mut flags = vec![flag_for(against)?];
        if *mode == CompareMode::Difference {
            flags.extend([("--range", Some(list(&[gain.recip()]))), ("-o", Some("difference.png".into()))]);
        }
        self.in_color().command("compare", true, flags)
    }

    /// The `render` line that draws a comparison with another order or scene.
    pub(crate) fn comparison_command(&self) -> Result<String> {
        let Some(&SavedComparison { ref against, mode, wipe, gain }) = self.comparison.as_ref() else {
            return self.picture_command();
        };
        let mut flags = vec![flag_for(against)?, ("-o", Some("comparison.png".into()))];
        flags.push(if mode == CompareMode::Wipe {
            ("--wipe", Some(list(&[wipe])))
        } else {
            ("--mode", Some(mode.to_string()))
        });
        if mode != CompareMode::Difference {
            return self.command("render", true, flags);
        }
        flags.push(("--range", Some(list(&[gain.recip()]))));
        self.in_color().command("render", true, flags)
    }

    /// `flags` say what to inspect.
    pub(crate) fn inspect_command(&self, flags: Flags) -> Result<String> {
        self.in_color().command("inspect", true, flags)
    }

    pub(crate) fn sweep_command(&self) -> Result<String> {
        Self { comparison: None, ..self.in_color() }.command("compare", true, vec![("--sweep", None)])
    }

    /// Over every camera of this file, or of those beside the scene.
    pub(crate) fn dataset_sweep_command(&self, cameras: Option<&NamedFile>) -> Result<String> {
        let mut flags = vec![("--sweep", None), ("--camera", Some("all".into()))];
        flags.extend(cameras.map(word_for).transpose()?.map(|file| ("--cameras", Some(file))));
        let mut view = self.in_color();
        (view.options.mask, view.comparison) = (None, None);
        view.command("compare", false, flags)
    }

    fn in_color(&self) -> Self {
        Self { options: Options { view: View::Color, ..self.options.clone() }, ..self.clone() }
    }

    fn command(&self, name: &str, with_camera: bool, own_flags: Flags) -> Result<String> {
        self.validate()?;
        let scene = self.scene.as_ref().ok_or_else(|| Error::Invalid("the view names no scene".into()))?;
        let mut words = vec!["splatscope".into(), name.into(), word_for(scene)?];
        words.extend(own_flags.into_iter().flat_map(|(flag, value)| [flag.into()].into_iter().chain(value)));
        let level = ("--level", self.level.map(|level| level.to_string()));
        let camera = self.camera_flags().into_iter().filter(|_| with_camera);
        for (flag, value) in [level].into_iter().chain(camera).chain(self.other_flags()) {
            words.extend(value.into_iter().flat_map(|value| [flag.into(), value]));
        }
        words.extend(self.options.flags().flat_map(<[String; 2]>::from));
        let line = line_of(&words)?;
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
        let against = self.comparison.as_ref().map(|comparison| &comparison.against);
        let sort_from = if let Some(&SecondPicture::Sort(pose)) = against { Some(pose) } else { options.sort_from };
        vec![
            ("--sort-from", sort_from.map(|pose| pose.to_string())),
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

fn flag_for(against: &SecondPicture) -> Result<(&'static str, Option<String>)> {
    Ok(match against {
        SecondPicture::Sort(_) => ("--popping", None),
        SecondPicture::Order(order) => ("--against", Some(order.to_string())),
        SecondPicture::Scene(file) => ("--against-scene", Some(word_for(file)?)),
        SecondPicture::Image(file) => ("--against-image", Some(word_for(file)?)),
    })
}

/// The `convert` line that writes the same files. `save_list` is called if more splats are hidden than a line can list.
pub(crate) fn convert_command(
    [source, target]: [&Path; 2],
    Conversion { loading, edits, encoding, .. }: &Conversion,
    save_list: impl FnOnce(&IndexSet) -> Result<PathBuf>,
) -> Result<String> {
    /// A longer line would work, but could not be read or edited.
    const MAX_LIST_BYTES: usize = 2000;
    let word = |path: &Path| word_for(&NamedFile::new(path));
    let mut words = vec!["splatscope".into(), "convert".into(), word(source)?, "-o".into(), word(target)?];
    let mut flags = vec![
        ("--level", loading.level.map(|level| level.to_string())),
        ("--cameras", loading.cameras.as_deref().map(word).transpose()?),
        ("--keep-sh", encoding.sh_degree.map(|degree| degree.to_string())),
    ];
    let (mut hidden, vector) = (None, |vector: DVec3| (vector != DVec3::ZERO).then(|| list(&vector.to_array())));
    for edit in edits {
        match *edit {
            Edit::SetHidden(ref set) => hidden = Some(set).filter(|set| !set.is_empty()),
            Edit::SetUp(up) => flags.push(("--up", up.and_then(vector))),
            Edit::SetTransform(Similarity { scale, rotate, translate }) => {
                flags.extend([
                    ("--scale", unless(scale, 1.0)),
                    ("--rotate", vector(rotate)),
                    ("--translate", vector(translate)),
                ]);
            }
            _ => {}
        }
    }
    flags.push(match hidden.map(|hidden| (hidden, Runs::of(hidden.iter()).to_string())) {
        Some((hidden, runs)) if runs.len() > MAX_LIST_BYTES => ("--without", Some(word(&save_list(hidden)?)?)),
        short => ("--hide", short.map(|(_, runs)| runs)),
    });
    words.extend(flags.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?])).flatten());
    let switches = [(encoding.niantic_sh, "--niantic-sh"), (encoding.niantic_frame, "--niantic-frame")];
    words.extend(switches.into_iter().filter(|&(is_on, _)| is_on).map(|(_, switch)| switch.into()));
    line_of(&words)
}

fn line_of(words: &[String]) -> Result<String> {
    let quote = if cfg!(windows) { quote_for_windows } else { quote_for_sh };
    Ok(words.iter().map(|word| quote(word)).collect::<Result<Vec<_>>>()?.join(" "))
}

fn unless<T: PartialEq + ToString>(value: T, default: T) -> Option<String> {
    (value != default).then(|| value.to_string())
}

/// Floats print with just enough digits to read back exactly.
fn list(numbers: &[impl Debug]) -> String {
    numbers.iter().map(|number| format!("{number:?}")).collect::<Vec<_>>().join(",")
}

fn word_for(file: &NamedFile) -> Result<String> {
    let path = file.absolute().map_err(|error| Error::Invalid(error.to_string()))?;
    // Pasted into a terminal, a control character acts even between quotes.
    let word = path.to_str().filter(|word| !word.contains(char::is_control)).map(String::from);
    word.ok_or_else(|| Error::File { path, cause: "this path cannot be typed in a command; rename it".into() })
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

//! Copies tables, and the command lines that give again what the window shows.

use std::path::PathBuf;

use clap::ValueEnum;

use super::Engine;
use super::export::nothing_to_save;
use crate::analysis::Target;
use crate::io::{self, OutputFormat};
use crate::view_file::{NamedFile, SecondPicture, ViewFile, convert_command};
use crate::viewer::commands::{Effect, Subject};
use crate::viewer::files::{FileAction, SaveKind};
use crate::viewer::measurements::{Cameras, Inspected, TableKind};
use crate::viewer::messages::Message;
use crate::viewer::notices::{Severity, Topic};
use crate::viewer::settings::Against;
use crate::viewer::tables::Table;
use crate::{Camera, Result};

impl Engine {
    pub(super) fn copy(&mut self, text: Result<String>, what: &str) {
        let notices = &mut self.state.notices;
        notices.end(Topic::Copying);
        match text {
            Ok(text) => {
                self.effects.push(Effect::Copy(text));
                notices.add_about(Topic::Copying, Severity::Note, format!("Copied {what}."));
            }
            Err(error) => notices.add_about(Topic::Copying, Severity::Error, error),
        }
    }

    pub(super) fn copy_table(&mut self, kind: TableKind) {
        let Some(table) = Table::of(&self.state, kind) else { return };
        self.state.writing += 1;
        self.tasks.spawn(move || {
            let mut bytes = Vec::new();
            table.write(&mut bytes).expect("memory can be written to, and all rows have one length");
            Message::TableFormatted(String::from_utf8_lossy(&bytes).into_owned())
        });
    }

    pub(super) fn copy_command_line(&mut self, subject: Subject) {
        let mut list_file = None;
        let line = self.command_line(subject, &mut list_file);
        let name = line.as_ref().ok().and_then(|line| line.split(' ').nth(1)).unwrap_or_default().to_owned();
        let is_pixel = self.state.requests.inspected.as_ref().is_some_and(|it| matches!(it.target, Target::Pixel(_)));
        let lacks_second = subject == Subject::Inspection
            && is_pixel
            && matches!(self.state.against(), Some(Against::Scene | Against::Photo));
        let note = match list_file {
            Some(file) => format!(". It reads the hidden splats from {}, so keep that file with it", file.display()),
            None if lacks_second => ". It lists the hits of the first picture only".into(),
            None => String::new(),
        };
        self.copy(line, &format!("the {name} command{note}"));
    }

    fn command_line(&self, subject: Subject, list_file: &mut Option<PathBuf>) -> Result<String> {
        let requests = &self.state.requests;
        match (subject, &requests.inspected, &requests.sweep) {
            (Subject::Picture, ..) => self.view(None)?.picture_command(),
            (Subject::Comparison, ..) => self.view(None)?.comparison_command(),
            (Subject::Conversion, ..) => self.convert_command(list_file),
            (Subject::Inspection, Some(inspected), _) => self.inspect_command(inspected),
            (Subject::Sweep, _, Some(Cameras::One(camera))) => self.measured_view(Some(camera))?.sweep_command(),
            (Subject::Sweep, _, Some(Cameras::Dataset)) => {
                let cameras = self.state.scene.as_ref().and_then(|open| open.source.named_cameras.as_deref());
                let mut view = self.measured_view(None)?;
                // It may have been adapted to the window's own lens.
                view.options.footprint = self.state.settings.options.footprint;
                view.dataset_sweep_command(cameras.map(NamedFile::new).as_ref())
            }
            _ => Err(nothing_to_save()),
        }
    }

    /// Its output is the dialog's, or what that would suggest. A long list of splats goes to a new `list_file`.
    fn convert_command(&self, list_file: &mut Option<PathBuf>) -> Result<String> {
        let (open, action) =
            (self.state.scene.as_ref().ok_or_else(nothing_to_save)?, FileAction::Save(SaveKind::Scene));
        let prompt = self.state.dialogs.prompt.clone().filter(|prompt| prompt.action == action);
        let prompt = prompt.unwrap_or_else(|| self.new_prompt(action));
        let target = prompt.named_path();
        let conversion = self.state.conversion(open, io::with_path(&target, || OutputFormat::of(&target))?);
        convert_command([&open.source.file, &target], &conversion, |hidden| {
            let new_file =
                || Ok(tempfile::Builder::new().prefix("splatscope-hidden-").suffix(".txt").tempfile()?.keep()?.1);
            let file = io::with_path(&std::env::temp_dir(), new_file)?;
            io::save_indices(&file, hidden, open.scene())?;
            Ok(list_file.insert(file).clone())
        })
    }

    /// Inspections and sweeps are at full detail.
    fn measured_view(&self, camera: Option<&Camera>) -> Result<ViewFile> {
        let mut view = self.view(camera)?;
        view.options.budget = None;
        Ok(view)
    }

    fn inspect_command(&self, Inspected { camera, target }: &Inspected) -> Result<String> {
        let mut view = self.measured_view(Some(camera))?;
        view.comparison.take_if(|_| !matches!(target, Target::Pixel(_)));
        let list = |numbers: &[u32]| Some(Vec::from_iter(numbers.iter().map(u32::to_string)).join(","));
        let ranking = self.state.settings.ranking.to_possible_value().map(|value| value.get_name().into());
        let flags = match (target, view.comparison.as_ref().map(|comparison| &comparison.against)) {
            (Target::Pixel(pixel), Some(SecondPicture::Order(order))) => {
                vec![("--pixel", list(pixel)), ("--against", Some(order.to_string()))]
            }
            (Target::Pixel(pixel), Some(SecondPicture::Sort(_))) => vec![("--pixel", list(pixel)), ("--popping", None)],
            (Target::Pixel(pixel), _) => vec![("--pixel", list(pixel))],
            (Target::Tile(tile), _) => vec![("--tile", list(tile))],
            (Target::WorstTile, _) => vec![("--tile", Some("worst".into()))],
            (Target::Region(rect), _) => vec![("--rect", list(rect)), ("--by", ranking), ("--occluded", None)],
            (Target::WorstPixel, _) => {
                return Err(crate::Error::Invalid("The worst pixel is still being looked for.".into()));
            }
        };
        view.inspect_command(flags)
    }
}

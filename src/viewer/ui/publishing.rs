//! How the scene is saved, and what its edits and its format cost.

use egui::{Checkbox, ComboBox, Label, RichText, Ui};

use super::output::Output;
use super::widgets::{self, Explained};
use super::{actions, format, theme};
use crate::analysis::Damage;
use crate::framing::ViewSet;
use crate::io::OutputFormat;
use crate::selection::Shown;
use crate::viewer::commands::CameraCommand;
use crate::viewer::measurements::Trial;
use crate::viewer::notices::readable;
use crate::viewer::open_scene::OpenScene;
use crate::viewer::prompt::Prompt;
use crate::viewer::state::State;

/// Where the figures of an edit are measured from.
fn views_of(open: &OpenScene) -> &'static str {
    if open.cameras.is_empty() { "views around the scene" } else { "views between the cameras" }
}

fn measured_in(open: &OpenScene) -> String {
    let ViewSet { count, width, .. } = ViewSet::MEASURING;
    format!("up to {count} {}, at most {width} pixels wide", views_of(open))
}

fn psnr_meaning(open: &OpenScene) -> String {
    format!(
        "How close the pictures stay to those of the scene as it was opened, in {}. \
         Over several views, it is the PSNR of their mean squared error. \
         Profile measures from the cameras themselves, so its figure differs. {}",
        measured_in(open),
        widgets::AMBER_PSNR
    )
}

fn meaning(format: OutputFormat) -> &'static str {
    match format {
        OutputFormat::Ply => "Loses nothing, and every program reads it. It is the largest",
        OutputFormat::CompressedPly => "A quarter of the size, for PlayCanvas and SuperSplat",
        OutputFormat::Spz => "A tenth of the size, and widely read",
        OutputFormat::Sog => "The smallest, for the web",
        OutputFormat::StreamedSog => "A folder with levels of detail, which a web viewer loads as it needs them",
        OutputFormat::Glb => "glTF in floats, turned so that +Y is up",
        OutputFormat::Splat => "For simple web viewers. It has no view-dependent colour",
    }
}

pub(super) fn format_menu(ui: &mut Ui, format: &mut OutputFormat) {
    widgets::row(ui, "Format", |ui| {
        let menu = ComboBox::from_id_salt("format").selected_text(format.name()).width(140.0).show_ui(ui, |ui| {
            for choice in OutputFormat::ALL {
                let entry = ui.selectable_value(format, choice, choice.name());
                entry.accessible_name(format!("Format: {}", choice.name())).explained(meaning(choice));
            }
        });
        menu.response.accessible_name("Format of the scene").explained(meaning(*format));
    });
}

fn estimated_size(open: &OpenScene, splats: usize, state: &State) -> String {
    let (publishing, own_degree) = (state.settings.publishing, open.scene().sh_degree());
    format::bytes(publishing.format.estimated_bytes(splats, own_degree, publishing.encoding_for(publishing.format)))
}

/// The choices and the figures of the dialog that saves the scene.
pub(super) fn options(ui: &mut Ui, prompt: &mut Prompt, open: &OpenScene, state: &State, out: &mut Output) {
    let publishing = &mut out.settings.publishing;
    publishing.format = prompt.format().unwrap_or(publishing.format);
    prompt.default_format = publishing.format;
    let formats = OutputFormat::ALL.map(|format| (format, format.name(), meaning(format)));
    if let Some(format) = widgets::change_of(ui, "Save as", publishing.format, &formats) {
        publishing.format = format;
        prompt.set_format(format);
    }
    let (format, own, encoding) = (publishing.format, open.scene().sh_degree(), &mut publishing.encoding);
    ui.horizontal(|ui| {
        let meaning = "How much of the view-dependent colour to keep. Each degree makes the file larger";
        ui.label("SH degree").explained(meaning);
        for degree in 0..=own.min(format.max_sh_degree()) {
            let choice = ui.selectable_label(degree == format.sh_degree(own, *encoding), degree.to_string());
            if choice.accessible_name(format!("Save SH degree {degree}")).explained(meaning).clicked() {
                encoding.sh_degree = Some(degree).filter(|_| degree < own);
            }
        }
        if format == OutputFormat::Spz {
            ui.checkbox(&mut encoding.niantic_sh, "Niantic's precision")
                .explained("5 and 4 bits for SH, in place of 8");
            ui.checkbox(&mut encoding.niantic_frame, "+Y up").explained("Turn the scene as Niantic's tools assume");
        }
    });
    let can_measure = Shown::check(open.scene()).is_ok();
    ui.horizontal(|ui| {
        ui.add_enabled(can_measure, Checkbox::new(&mut out.settings.publishing.measures, "Measure first")).explained(
            "Write a trial copy in the temporary folder, and compare it with the source. You need not wait for it",
        );
        actions::COPY_CONVERT.button(ui, state, out);
    });
    let (left, trial) =
        (open.scene().total_len().saturating_sub(open.document.hidden().len()), &state.results.editing.trial);
    let line = |ui: &mut Ui, text: String, color| ui.add(Label::new(RichText::new(text).color(color)).wrap());
    let source =
        open.source.bytes.map_or(String::new(), |bytes| format!(", where the source is {}", format::bytes(bytes)));
    match trial.fresh() {
        Some(Ok(Trial { bytes, damage, warnings })) => {
            line(ui, format!("The file will be {}{source}.", format::bytes(*bytes)), theme::BRIGHT);
            let least = damage.worst.as_ref().map(|worst| worst.2);
            let worst = least.map(|psnr| format!(", and {} dB in the worst", format::number(psnr))).unwrap_or_default();
            let (pooled, views) = (format::psnr(damage.pooled), views_of(open));
            let text = format!("PSNR from the source: {pooled} over {} {views}{worst}", damage.views);
            line(ui, text, widgets::psnr_color(least)).explained(psnr_meaning(open));
            if let Some(first) = warnings.first() {
                let count = warnings.len();
                let more = if count > 1 { format!(". Hover for all {count} notes.") } else { String::new() };
                ui.add(Label::new(RichText::new(format!("{first}{more}")).small().weak()).wrap())
                    .explained(warnings.join("\n"));
            }
        }
        Some(Err(crate::Error::File { cause, .. })) => _ = line(ui, readable(cause), theme::ERROR),
        Some(Err(error)) => _ = line(ui, readable(error), theme::ERROR),
        None => {
            let measuring = if trial.progress.is_some() { " Measuring…" } else { "" };
            line(ui, format!("About {}{source}.{measuring}", estimated_size(open, left, state)), theme::TEXT);
        }
    }
}

/// The figures under the picture. They count the selection as removed, to show its cost before it is hidden.
pub(super) fn running_line(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    let (document, result) = (&open.document, &state.results.editing.damage);
    let (all, gone) = (open.scene().total_len(), document.hidden().len() + document.selected().len());
    let figure = |ui: &mut Ui, name: &str, meaning: &str, value: String| {
        widgets::text_readout(ui, name, meaning, 60.0, value);
    };
    let (left, name) = (
        all.saturating_sub(gone),
        if document.selected().is_empty() { "Splats left" } else { "Without the selection" },
    );
    figure(
        ui,
        name,
        "How many splats would be saved",
        format!("{} of {}", format::count(left as u64), format::count(all as u64)),
    );
    let name = format!("As {}", state.settings.publishing.format.name());
    let size = match state.results.editing.trial.fresh() {
        Some(Ok(Trial { bytes, .. })) if document.selected().is_empty() => format::bytes(*bytes),
        _ => format!("about {}", estimated_size(open, left, state)),
    };
    figure(ui, &name, "The file's size. It is an estimate until the dialog for saving has measured it", size);
    if gone == 0 {
        return;
    }
    let Some(Damage { pooled, worst, milliseconds: [before, after], .. }) = result.fresh() else {
        result.progress.inspect(|_| ui.request_repaint_after(widgets::PROGRESS_INTERVAL));
        let text = result.progress.map_or("not measured".into(), |done| format!("measuring… {:.0}%", 100.0 * done));
        return figure(ui, "PSNR", &psnr_meaning(open), text);
    };
    let times = format!("{}, from {}", format::milliseconds(*after), format::number(*before));
    let timed = format!("The mean GPU time of {}: after the edits, and before", measured_in(open));
    figure(ui, "A frame", &timed, times);
    let psnr = RichText::new(format::psnr(*pooled)).color(widgets::psnr_color(pooled.psnr));
    widgets::readout(ui, "PSNR", &psnr_meaning(open), 60.0, |ui| ui.label(psnr).explained(psnr_meaning(open)));
    if let Some((_, camera, psnr)) = worst {
        let link = widgets::readout(ui, "Worst view", "The view that has changed most", 60.0, |ui| {
            let text = RichText::new(format!("{} dB", format::number(*psnr)));
            ui.link(text.underline().color(widgets::psnr_color(Some(*psnr))))
        });
        if link.accessible_name("Go to the worst view").explained("Go there").clicked() {
            out.camera(CameraCommand::GoTo(camera.clone().into()));
        }
    }
}

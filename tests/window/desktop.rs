//! A private X server with the viewer on it: keys and the mouse go in by xdotool, and pixels come out of a file.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use image::RgbImage;
use serde_json::Value;
use tempfile::TempDir;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, CONFIGURE_NOTIFY_EVENT, ConfigureNotifyEvent, ConnectionExt, EventMask, PropMode, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

/// Long enough for a software GPU on a busy machine. Only a failing test waits this long.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(180);

const WIDGET_LOG: &str = "widgets.json";

/// A child process that does not outlive the test.
pub(crate) struct Process(pub(crate) Child);

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // Not `Child::kill`, which would leave the X server no chance to remove its socket.
            Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().ok();
            self.0.wait().ok();
        }
    }
}

pub(crate) struct Desktop {
    viewer: Process,
    _server: Process,
    display: String,
    screen_file: PathBuf,
    window: String,
    folder: TempDir,
}

impl Desktop {
    /// Runs the viewer in `folder` with these arguments and environment, and gives its window this size.
    pub(crate) fn open(folder: TempDir, arguments: &[&str], environment: &[(&str, &str)], size: [u32; 2]) -> Self {
        let mut viewer = Command::new(env!("CARGO_BIN_EXE_splatscope"));
        viewer.args(arguments);
        Self::run(viewer, folder, environment, size)
    }

    pub(crate) fn run(mut viewer: Command, folder: TempDir, environment: &[(&str, &str)], size: [u32; 2]) -> Self {
        let log = folder.path().join("Xvfb.log");
        let server = Command::new("Xvfb")
            .args("-displayfd 1 -screen 0 1024x768x24 -nocursor -noreset -nolisten tcp -fbdir".split(' '))
            .arg(folder.path())
            .stdout(Stdio::piped())
            .stderr(File::create(&log).unwrap())
            .spawn();
        let mut server = Process(server.expect("Xvfb must be installed"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start: {}", fs::read_to_string(log).unwrap());
        let display = format!(":{}", number.trim());

        let viewer = viewer
            .current_dir(folder.path())
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("WAYLAND_SOCKET")
            .envs([("DISPLAY", &*display), ("WINIT_X11_SCALE_FACTOR", "1")])
            .env("XDG_CONFIG_HOME", folder.path())
            .env("SPLATSCOPE_WIDGET_LOG", WIDGET_LOG)
            .envs(environment.iter().copied())
            .stderr(File::create(folder.path().join("stderr")).unwrap())
            .spawn();
        let (viewer, screen_file) = (Process(viewer.unwrap()), folder.path().join("Xvfb_screen0"));
        let mut desktop = Self { viewer, _server: server, display, screen_file, window: String::new(), folder };
        let search = |desktop: &Self| desktop.try_xdotool("search --onlyvisible --name splatscope");
        desktop.wait_until("the window opens", |desktop| search(desktop).is_some());
        desktop.window = search(&desktop).unwrap();
        desktop.resize(size);
        // There is no window manager to give the focus.
        desktop.xdotool(&format!("windowmove {0} 0 0 windowfocus {0}", desktop.window));
        desktop
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn display(&self) -> &str {
        &self.display
    }

    pub(crate) fn stderr(&self) -> String {
        fs::read_to_string(self.folder().join("stderr")).unwrap()
    }

    fn try_xdotool(&self, words: &str) -> Option<String> {
        let output = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output();
        let output = output.expect("xdotool must be installed");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    pub(crate) fn xdotool(&self, words: &str) -> String {
        self.try_xdotool(words).unwrap_or_else(|| panic!("xdotool {words} failed"))
    }

    pub(crate) fn title(&self) -> String {
        self.xdotool(&format!("getwindowname {}", self.window))
    }

    pub(crate) fn resize(&self, [width, height]: [u32; 2]) {
        self.xdotool(&format!("windowsize {} {width} {height}", self.window));
    }

    /// Announces a display scale, as a desktop's settings and then its window manager do.
    pub(crate) fn set_dots_per_inch(&self, dots: u32, [width, height]: [u32; 2]) {
        let (server, screen) = x11rb::connect(Some(&self.display)).unwrap();
        let (window, setting) = (self.window.parse().unwrap(), format!("Xft.dpi: {dots}\n"));
        // The value is read from the root, but only a change on the window itself is noticed.
        for target in [server.setup().roots[screen].root, window] {
            let (name, kind) = (AtomEnum::RESOURCE_MANAGER, AtomEnum::STRING);
            server.change_property8(PropMode::REPLACE, target, name, kind, setting.as_bytes()).unwrap();
        }
        let (response_type, width, height) = (CONFIGURE_NOTIFY_EVENT, width as u16, height as u16);
        let placed = ConfigureNotifyEvent { response_type, event: window, window, width, height, ..Default::default() };
        server.send_event(false, window, EventMask::STRUCTURE_NOTIFY, placed).unwrap().check().unwrap();
    }

    pub(crate) fn clipboard(&self) -> String {
        let (server, screen) = x11rb::connect(Some(&self.display)).unwrap();
        let (window, root) = (server.generate_id().unwrap(), server.setup().roots[screen].root);
        server.create_window(0, window, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default()).unwrap();
        let [clipboard, text] = ["CLIPBOARD", "UTF8_STRING"]
            .map(|name| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom);
        server.convert_selection(window, clipboard, text, text, x11rb::CURRENT_TIME).unwrap().check().unwrap();
        server.wait_for_event().unwrap();
        String::from_utf8(server.get_property(false, window, text, text, 0, 1 << 20).unwrap().reply().unwrap().value)
            .unwrap()
    }

    pub(crate) fn resident_megabytes(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.viewer.0.id())).unwrap();
        let kilobytes = status.split_whitespace().skip_while(|&word| word != "VmRSS:").nth(1).unwrap();
        kilobytes.parse::<u64>().unwrap() / 1000
    }

    /// Unmaps the window and maps it again, as minimising does.
    pub(crate) fn hide_and_show(&self) {
        self.xdotool(&format!("windowunmap --sync {0} windowmap --sync {0} windowfocus {0}", self.window));
    }

    /// The screen's file, in XWD format: its contents, where the pixels start, and its width.
    fn screen_dump(&self) -> (Vec<u8>, usize, u32) {
        let dump = fs::read(&self.screen_file).unwrap();
        let field = |index: usize| u32::from_be_bytes(dump[4 * index..][..4].try_into().unwrap());
        let (header_bytes, width, colormap_entries) = (field(0), field(4), field(19));
        (dump, (header_bytes + 12 * colormap_entries) as usize, width)
    }

    pub(crate) fn screen(&self) -> RgbImage {
        let (dump, start, width) = self.screen_dump();
        let rgb: Vec<u8> = dump[start..].chunks_exact(4).flat_map(|bgra| [bgra[2], bgra[1], bgra[0]]).collect();
        RgbImage::from_raw(width, rgb.len() as u32 / (3 * width), rgb).unwrap()
    }

    /// Marks the screen's top left pixel behind the viewer's back. Whatever the window presents next erases it.
    pub(crate) fn scribble(&self) {
        let screen = File::options().write(true).open(&self.screen_file).unwrap();
        screen.write_all_at(&[3, 2, 1], self.screen_dump().1 as u64).unwrap();
    }

    pub(crate) fn scribble_remains(&self) -> bool {
        self.screen()[(0, 0)].0 == [1, 2, 3]
    }

    /// What the viewer last wrote about its widgets. It is null while the file is being written.
    fn widget_log(&self) -> Value {
        serde_json::from_slice(&fs::read(self.folder().join(WIDGET_LOG)).unwrap_or_default()).unwrap_or_default()
    }

    /// The left, top, right and bottom edge of the widget with this role, whose label starts with this text.
    pub(crate) fn find(&self, role: &str, label: &str) -> Option<[u32; 4]> {
        let is_it = |widget: &&Value| widget["role"] == role && widget["label"].as_str().unwrap().starts_with(label);
        let bounds = self.widget_log()["widgets"].as_array()?.iter().find(is_it)?["bounds"].clone();
        Some(serde_json::from_value::<[f64; 4]>(bounds).unwrap().map(|edge| edge as u32))
    }

    /// Waits for a widget to appear, and returns its edges.
    pub(crate) fn widget(&mut self, role: &str, label: &str) -> [u32; 4] {
        let mut bounds = None;
        self.wait_until(&format!("{label} shows"), |desktop| {
            bounds = desktop.find(role, label);
            bounds.is_some()
        });
        bounds.unwrap()
    }

    /// Waits until the window sleeps, after its interface has run at least this often. Returns how often it has.
    fn wait_until_idle_after(&mut self, min_updates: u64) -> u64 {
        let mut updates = 0;
        self.wait_until("the window is idle", |desktop| {
            let log = desktop.widget_log();
            updates = log["updates"].as_u64().unwrap_or(0);
            log["idle"] == true && updates >= min_updates
        });
        updates
    }

    pub(crate) fn wait_until_idle(&mut self) {
        self.wait_until_idle_after(0);
    }

    /// Sends input to an idle window, and waits until the window has dealt with it.
    pub(crate) fn act(&mut self, words: &str) {
        let updates = self.wait_until_idle_after(0);
        self.xdotool(words);
        self.wait_until_idle_after(updates + 1);
    }

    /// On failure, leaves a screenshot in Cargo's folder for tests.
    pub(crate) fn wait_until(&mut self, what: &str, mut holds: impl FnMut(&Self) -> bool) {
        let deadline = Instant::now() + TIMEOUT;
        while !holds(self) {
            let status = self.viewer.0.try_wait().unwrap();
            if status.is_some() || Instant::now() > deadline {
                let path =
                    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.png", what.replace([' ', ':'], "-")));
                self.screen().save(&path).unwrap();
                panic!("timed out waiting until {what}; see {}\nexit: {status:?}\n{}", path.display(), self.stderr());
            }
            sleep(Duration::from_millis(20));
        }
    }
}

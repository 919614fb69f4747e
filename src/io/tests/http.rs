use std::time::Duration;

use super::server::{Answer, Server};
use super::{Folder, assert_refused, open, streamed};
use crate::Error;
use crate::io::http::Mirror;
use crate::io::{LoadOptions, Progress, load_with};

fn server(answer: impl Fn(&str, usize) -> Answer + Send + Sync + 'static) -> Server {
    Server::new(streamed::files(), answer)
}

#[test]
fn a_url_gives_the_scene_of_its_folder_and_only_the_level_s_files_are_fetched_once() {
    let (folder, server) = (Folder::new(), server(|_, _| Answer::Whole));
    streamed::write(folder.path());
    let (remote, local) = (open(&server.url()).unwrap(), open(folder.path()).unwrap());
    assert!(remote.scene.splats() == local.scene.splats() && remote.name == "scene");
    assert_eq!(["lod-meta", "0_", "sky", "1_", "2_", ""].map(|start| server.count(start)), [1, 16, 8, 0, 0, 25]);

    let coarsest = LoadOptions { level: Some(2), cameras: None };
    for url in [format!("{}/scene", server.origin), format!("{}/scene/", server.origin.to_uppercase())] {
        assert_eq!(load_with(url.as_ref(), &coarsest, &Progress::default()).unwrap().scene.splats().len(), 605);
    }
    assert_eq!(server.count("0_"), 16);
}

#[test]
fn a_server_that_is_slow_or_fails_at_first_gives_the_whole_scene() {
    let server = server(|name, before| match (name, before) {
        ("lod-meta.json" | "0_1/q.webp", 0) => Answer::CutOff,
        ("0_1/q.webp", 1) => Answer::Status(503),
        _ => Answer::Slow,
    });
    assert_eq!(open(&server.url()).unwrap().scene.splats().len(), 4805);
    assert_eq!(server.count("0_1/q.webp"), 3);
}

#[test]
fn a_failure_names_its_file_and_only_one_that_may_pass_is_retried() {
    for (answer, cause, attempts) in [
        (Answer::Status(404), "0_1/c.webp: the server answered 404 Not Found", 1),
        (Answer::Status(500), "0_1/c.webp: the server answered 500 Internal Server Error, in each of 4", 4),
        (Answer::CutOff, "0_1/c.webp: the download was cut off, in each of 4", 4),
    ] {
        let server = server(move |name, _| if name == "0_1/c.webp" { answer.clone() } else { Answer::Whole });
        assert_refused(open(&server.url()), cause);
        assert_eq!(server.count("0_1/c.webp"), attempts);
    }
}

#[test]
fn a_server_that_stops_answering_is_given_up_on_and_a_download_can_be_cancelled() {
    let (server, progress) = (server(|_, _| Answer::Stalled), Progress::default());
    let open =
        || Mirror::open(server.url().to_str().unwrap(), Duration::from_millis(50), &progress).map(drop).unwrap_err();
    assert!(open().to_string().contains("stopped answering, in each of 4"));
    progress.cancel();
    assert!(matches!(open().downcast_ref(), Some(Error::Cancelled)));
}

#[test]
fn nothing_is_fetched_from_another_origin_or_from_outside_the_scene_s_folder() {
    let other = server(|_, _| Answer::Whole);
    let elsewhere = format!("{}/scene/sky/meta.json", other.origin);
    for name in [&elsewhere, &elsewhere[5..], "../sky/meta.json", "/sky/meta.json", "..\\sky\\meta.json"] {
        let mut files = streamed::files();
        let index = String::from_utf8(files["lod-meta.json"].clone()).unwrap();
        let index = index.replace("\"sky/meta.json\"", &serde_json::to_string(name).unwrap());
        files.insert("lod-meta.json".into(), index.into());
        let server = Server::new(files, |_, _| Answer::Whole);
        assert_refused(open(&server.url()), "outside the scene's folder");
        assert_eq!(server.count(""), 17, "{name}");
    }
    for location in [elsewhere.clone(), elsewhere[5..].into()] {
        assert_refused(open(&server(move |_, _| Answer::Redirect(location.clone())).url()), "which is not followed");
    }
    assert_eq!(other.count(""), 0);
}

#[test]
fn a_redirect_within_the_origin_is_followed_but_not_forever() {
    let moved =
        server(|name, _| if name == "old.json" { Answer::Redirect("lod-meta.json".into()) } else { Answer::Whole });
    assert_eq!(open(format!("{}/scene/old.json", moved.origin).as_ref()).unwrap().levels, 3);
    assert_refused(open(&server(|_, _| Answer::Redirect("/again.json".into())).url()), "redirects more than 5");
}

#[test]
fn only_a_streamed_sog_opens_from_a_url() {
    let server = server(|_, _| Answer::Whole);
    assert_refused(open(format!("{}/scene.ply", server.origin).as_ref()), "download this file first");
    assert_refused(open(format!("{}/scene/sky/meta.json", server.origin).as_ref()), "lod-meta.json");
    assert_refused(open(server.origin.replace("//", "//name:word@").as_ref()), "password");
    assert_refused(open(server.origin.replace("http", "https").as_ref()), "secure connection");
    assert_refused(open("http://".as_ref()), "not a valid URL");
}

//! Downloads the files of a scene that is published on the web, from its own origin only.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tempfile::{NamedTempFile, TempDir};
use ureq::http::{StatusCode, Uri, header};

use super::limits::require_within;
use super::{Progress, TempFiles, folder_of, stays_inside};

/// How long a server may stay silent.
pub(super) const TIMEOUT: Duration = Duration::from_secs(15);
const RETRIES: u32 = 3;
/// It doubles with each retry.
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MAX_REDIRECTS: u32 = 5;
const MAX_FILE_BYTES: u64 = 1 << 30;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(crate) fn is_url(path: &Path) -> bool {
    let scheme = path.to_str().and_then(|text| text.split_once("://")).map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("http" | "https"))
}

/// A temporary folder, into which each file is downloaded when it is first needed.
pub(super) struct Mirror {
    agent: ureq::Agent,
    /// The scheme and the authority, without a final slash.
    origin: String,
    /// The path of the scene's folder, with a slash at each end.
    base: String,
    folder: TempDir,
}

/// A failure that the next attempt may not have.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Transient(String);

impl Mirror {
    /// Downloads the index at `url`, or the `lod-meta.json` in that folder, and returns it too.
    pub(super) fn open(url: &str, timeout: Duration, progress: &Progress) -> Result<(Self, Vec<u8>)> {
        let uri: Uri = url.trim().replace(' ', "%20").parse().context("this is not a valid URL")?;
        let (base, name) = uri.path().rsplit_once('/').unwrap_or_default();
        let (base, name) = match name {
            "" => (format!("{base}/"), "lod-meta.json"),
            _ if !name.contains('.') => (format!("{base}/{name}/"), "lod-meta.json"),
            _ => (format!("{base}/"), name),
        };
        ensure!(
            name.to_ascii_lowercase().ends_with(".json") && !name.eq_ignore_ascii_case("meta.json"),
            "only a streamed SOG (lod-meta.json) opens from a URL; download this file first"
        );
        #[expect(deprecated, reason = "the other provider needs CMake or NASM to build on some systems")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ureq::Agent::config_builder()
            .tls_config(ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .user_agent(concat!("splatscope/", env!("CARGO_PKG_VERSION")))
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_per_write(Some(timeout));
        let folder =
            TempFiles::add(|builder| builder.tempdir()).context("there is no temporary folder to download to")?;
        let mirror = Self { agent: config.build().into(), origin: origin_of(&uri)?, base, folder };
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        let index = mirror.download(&format!("{}{name}{query}", mirror.base), progress)?;
        Ok((mirror, fs::read(index)?))
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Puts the file that has this name below the scene's folder in [`Self::folder`], unless it is there.
    pub(super) fn fetch(&self, name: &str, progress: &Progress) -> Result<()> {
        let name = name.replace('\\', "/");
        let relative = PathBuf::from(&name);
        ensure!(
            !name.contains(':') && stays_inside(&relative),
            "the file lies outside the scene's folder on its server, and is not fetched"
        );
        let file = self.folder().join(relative);
        if !file.is_file() {
            let path = format!("{}{}", self.base, utf8_percent_encode(name.trim_start_matches("./"), ESCAPED));
            let download = self.download(&path, progress)?;
            fs::create_dir_all(folder_of(&file))?;
            download.persist(file).map_err(|error| error.error)?;
        }
        Ok(())
    }

    fn download(&self, path: &str, progress: &Progress) -> Result<NamedTempFile> {
        let mut retries = 0;
        loop {
            progress.advance(0.0)?;
            match self.try_download(path, progress) {
                Err(error) if error.is::<Transient>() && retries < RETRIES => {
                    std::thread::sleep(FIRST_PAUSE * (1 << retries));
                    retries += 1;
                }
                Err(error) if error.is::<Transient>() => {
                    bail!("{error}, in each of {} attempts; check the connection and try again", retries + 1)
                }
                result => return result,
            }
        }
    }

    fn try_download(&self, path: &str, progress: &Progress) -> Result<NamedTempFile> {
        let mut body = self.get(path)?;
        require_within(body.content_length().unwrap_or(0), MAX_FILE_BYTES)?;
        let (mut reader, mut file) = (body.as_reader(), NamedTempFile::new_in(self.folder())?);
        let (mut block, mut bytes) = (vec![0; 64 << 10], 0);
        loop {
            progress.advance(0.0)?;
            let len = reader.read(&mut block).map_err(|error| describe(error.into()))?;
            if len == 0 {
                return Ok(file);
            }
            bytes += len as u64;
            require_within(bytes, MAX_FILE_BYTES)?;
            file.write_all(&block[..len]).context("the download cannot be kept in the temporary folder")?;
        }
    }

    /// Follows the redirects that stay within the origin.
    fn get(&self, path: &str) -> Result<ureq::Body> {
        let mut path = path.to_owned();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.agent.get(format!("{}{path}", self.origin)).call().map_err(describe)?;
            let (status, location) = (response.status(), response.headers().get(header::LOCATION));
            let answer = format!("the server answered {status}");
            match location.and_then(|location| location.to_str().ok()).filter(|_| status.is_redirection()) {
                Some(location) => path = self.redirected(&path, location)?,
                None if status == StatusCode::OK => return Ok(response.into_body()),
                None if status.is_server_error() || matches!(status.as_u16(), 408 | 429) => bail!(Transient(answer)),
                None => bail!("{answer}; check the URL, and that the whole scene is published there"),
            }
        }
        bail!("the server redirects more than {MAX_REDIRECTS} times")
    }

    /// The path that a redirect from `path` leads to.
    fn redirected(&self, path: &str, location: &str) -> Result<String> {
        let (scheme, _) = self.origin.split_once("//").unwrap_or_default();
        let (folder, _) = path.split('?').next().unwrap_or_default().rsplit_once('/').unwrap_or_default();
        let url = match location {
            _ if is_url(location.as_ref()) => location.to_owned(),
            _ if location.starts_with("//") => format!("{scheme}{location}"),
            _ if location.starts_with('/') => format!("{}{location}", self.origin),
            _ => format!("{}{folder}/{location}", self.origin),
        };
        let uri: Uri = url.parse().context("the server redirects to an invalid URL")?;
        let origin = origin_of(&uri)?;
        ensure!(
            origin == self.origin,
            "the server redirects to {origin}, which is not followed; open the scene from there"
        );
        Ok(uri.path_and_query().map_or("/", |path| path.as_str()).to_owned())
    }
}

fn origin_of(uri: &Uri) -> Result<String> {
    let (scheme, authority) = uri.scheme_str().zip(uri.authority()).context("the URL names no server")?;
    ensure!(!authority.as_str().contains('@'), "a URL with a user name or a password is not supported");
    Ok(format!("{scheme}://{authority}").to_ascii_lowercase())
}

fn describe(error: ureq::Error) -> anyhow::Error {
    use std::io::ErrorKind::{ConnectionReset, InvalidData, UnexpectedEof};
    let transient = |cause: &str| Transient(cause.into()).into();
    match error {
        ureq::Error::Timeout(_) => transient("the server stopped answering"),
        ureq::Error::HostNotFound => transient("the server's name was not found"),
        ureq::Error::Io(error) => match error.kind() {
            UnexpectedEof | ConnectionReset => transient("the download was cut off"),
            // A bad certificate arrives as this.
            InvalidData => anyhow!("no secure connection could be made: {error}"),
            _ => transient(&format!("the server cannot be reached: {error}")),
        },
        error => anyhow!("the download failed: {error}"),
    }
}

//! Writing one file, so that nothing of the user's is lost.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use super::{Failure, output};

/// It lies beside the files that a user names. An answer's folder has its own, whose leftovers are removed.
const MANIFEST: &str = ".sparkfit-written";
/// Ends the name of a file that is still being written.
const UNFINISHED: &str = ".sparkfit-unfinished";
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The real paths of what was read, found once: a batch may have thousands, and writes dozens of files for each.
pub struct Inputs(BTreeSet<PathBuf>);

impl Inputs {
    pub fn of(paths: &[&Path]) -> Self {
        Self(paths.iter().filter_map(|path| fs::canonicalize(path).ok()).filter(|path| path.is_file()).collect())
    }

    pub fn refuse(&self, path: &Path) -> Result<(), Failure> {
        match fs::canonicalize(path).is_ok_and(|real| self.0.contains(&real)) {
            true => Err(Failure::about(path, "is an input, and will not be overwritten; write somewhere else")),
            false => Ok(()),
        }
    }
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Somewhere that the user named, and that may be written.
pub enum Target {
    StandardOutput,
    /// A pipe or a device.
    Stream(PathBuf),
    /// The file at the end of any links.
    File(PathBuf),
}

impl Target {
    /// Without `force`, it replaces only an empty file, or one that sparkfit wrote and nobody has changed.
    pub fn new(path: &Path, inputs: &[&Path], force: bool) -> Result<Self, Failure> {
        if is_standard_stream(path) {
            return Ok(Self::StandardOutput);
        }
        Inputs::of(inputs).refuse(path)?;
        let links =
            std::iter::successors(Some(path.to_owned()), |link| Some(folder_of(link).join(link.read_link().ok()?)));
        let chain: Vec<PathBuf> = links.take(MOST_LINKS).collect();
        // `/dev/stdout` may lead to a plain file, which the shell has open.
        let is_stream = fs::metadata(path).is_ok_and(|found| !found.is_file())
            || chain.iter().any(|step| step.starts_with("/dev/fd") || step.starts_with("/proc"));
        let Some(file) = chain.last().filter(|file| !is_stream && !file.is_symlink()) else {
            return Ok(Self::Stream(path.to_owned()));
        };
        let manifest = Manifest::read(file.with_file_name(MANIFEST));
        let has_content = fs::metadata(file).is_ok_and(|found| found.len() > 0);
        match manifest.objection(&name_of(file)) {
            Some(objection) if has_content && !force => {
                Err(Failure::about(path, format!("{objection}; name another file, or give --force to replace it")))
            }
            _ => Ok(Self::File(file.clone())),
        }
    }

    pub fn write(self, text: &str) -> Result<(), Failure> {
        match self {
            Self::StandardOutput => output::print(text),
            Self::Stream(path) => {
                let stream = fs::File::options().append(true).open(&path);
                stream
                    .and_then(|mut stream| stream.write_all(text.as_bytes()))
                    .map_err(|error| cannot_write(&path, &error))
            }
            Self::File(path) => write_listed(&path, text.as_bytes()).map_err(|error| cannot_write(&path, &error)),
        }
    }
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The manifest is read again, as another file may have been written beside this one meanwhile.
fn write_listed(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut manifest = Manifest::read(file.with_file_name(MANIFEST));
    if manifest.path.is_symlink() {
        return Err(io::Error::other(format!("{MANIFEST} beside it is a link, and is not followed")));
    }
    manifest.add([(&*name_of(file), bytes)].into_iter())?;
    replace(file, bytes)?;
    manifest.settle(|name| file.with_file_name(name).exists())
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::about(path, format!("cannot be written: {error}"))
}

/// A reader sees the old file or the new one, never a part. The new one has the old one's permissions.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (permissions, unfinished) = (fs::metadata(path).ok().map(|old| old.permissions()), unfinished(path));
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    fs::create_dir_all(folder_of(path))?;
    remove_unfinished(path);
    let mut file = fs::File::create_new(&unfinished)?;
    let written = (permissions.into_iter().try_for_each(|permissions| file.set_permissions(permissions)))
        .and_then(|()| file.write_all(bytes))
        .and_then(|()| fs::rename(&unfinished, path));
    written.inspect_err(|_| remove_unfinished(path))
}

/// What an interrupted run left of this file, if anything.
pub fn remove_unfinished(path: &Path) {
    fs::remove_file(unfinished(path)).ok();
}

/// Always the same name, so that the next run finds it.
fn unfinished(path: &Path) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.extend([path.file_name().unwrap_or_default(), UNFINISHED.as_ref()]);
    path.with_file_name(name)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

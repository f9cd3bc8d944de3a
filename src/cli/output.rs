//! The terminal, and files on disk.

use std::collections::BTreeSet;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use super::Failure;
use super::args::OutputArgs;
use crate::report::files::{File, PAGE, safe_name};
use crate::report::page::Block;
use crate::report::terminal;

/// Lists what the last run wrote in a folder, so that the next can remove what it does not write again.
const MANIFEST: &str = ".sparkfit-files";

/// A reader that has gone away, as `head` does, is no fault.
pub fn print(text: &str) -> Result<(), Failure> {
    finish_printing(std::io::stdout().lock().write_all(text.as_bytes()))
}

pub fn show(blocks: &[Block]) -> Result<(), Failure> {
    finish_printing(anstream::stdout().lock().write_all(terminal::render(blocks).as_bytes()))
}

pub fn finish_printing(written: std::io::Result<()>) -> Result<(), Failure> {
    match written.and_then(|()| std::io::stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::new(format!("standard output: {error}"))),
        _ => Ok(()),
    }
}

/// A reader sees the old file or the new one, never a part. It refuses to replace one of `inputs`.
pub fn write(path: &Path, inputs: &[&Path], bytes: &[u8]) -> Result<(), Failure> {
    Inputs::of(inputs).refuse(path)?;
    replace(path, bytes)
}

fn replace(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || {
        fs::create_dir_all(folder)?;
        // Made as any other file is, so that it gets the user's usual permissions.
        let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| Failure::about(path, format!("cannot be written: {error}")))
}

/// Their real paths, found once: a batch may have thousands, and writes dozens of files for each.
struct Inputs(BTreeSet<PathBuf>);

impl Inputs {
    fn of(paths: &[&Path]) -> Self {
        Self(paths.iter().filter_map(|path| fs::canonicalize(path).ok()).collect())
    }

    fn refuse(&self, path: &Path) -> Result<(), Failure> {
        match fs::canonicalize(path).is_ok_and(|real| self.0.contains(&real)) {
            true => Err(Failure::about(path, "is an input, and will not be overwritten; write somewhere else")),
            false => Ok(()),
        }
    }
}

/// The files of one run.
pub struct Folder {
    path: PathBuf,
    inputs: Inputs,
    written: BTreeSet<String>,
    open: bool,
}

impl OutputArgs {
    pub fn folder(&self, name: &str, inputs: &[&Path]) -> Folder {
        let path = self.out.clone().unwrap_or_else(|| Path::new("output").join(safe_name(name)));
        Folder { path, inputs: Inputs::of(inputs), written: BTreeSet::new(), open: self.open }
    }
}

impl Folder {
    pub fn add(&mut self, files: Vec<File>) -> Result<(), Failure> {
        files.iter().try_for_each(|file| self.inputs.refuse(&self.path.join(&file.path)))?;
        for file in files {
            replace(&self.path.join(&file.path), &file.bytes)?;
            self.written.insert(file.path);
        }
        Ok(())
    }

    /// Removes an earlier run's leftovers, which would pass for this one's, and shows the blocks.
    pub fn finish(self, mut blocks: Vec<Block>) -> Result<(), Failure> {
        let manifest = self.path.join(MANIFEST);
        for earlier in
            fs::read_to_string(&manifest).unwrap_or_default().lines().filter(|path| !self.written.contains(*path))
        {
            let (is_inside, path) = (
                Path::new(earlier).components().all(|part| matches!(part, Component::Normal(_))),
                self.path.join(earlier),
            );
            if is_inside && self.inputs.refuse(&path).is_ok() {
                // It may be gone already.
                fs::remove_file(path).ok();
            }
        }
        self.inputs.refuse(&manifest)?;
        replace(&manifest, self.written.iter().map(|path| format!("{path}\n")).collect::<String>().as_bytes())?;
        let page = self.path.join(PAGE);
        blocks.push(Block::Text(format!("Wrote {}, with charts and data beside it.", page.display())));
        if let Some(Err(error)) = self.open.then(|| open::that_detached(&page)) {
            blocks.push(Block::Text(format!("No browser would open it: {error}.")));
        }
        show(&blocks)
    }
}

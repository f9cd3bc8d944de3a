//! The folder of an answer's files, in which only what sparkfit wrote is ever replaced or removed.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::args::OutputArgs;
use super::disk::{self, Inputs, cannot_write};
use super::manifest::Manifest;
use super::{Failure, output};
use crate::report::files::{File, PAGE, safe_name};
use crate::report::page::Block;

const MANIFEST: &str = ".sparkfit-files";
const MEND: &str = "move it, or give --out another folder";

pub struct Folder {
    path: PathBuf,
    inputs: Inputs,
    manifest: Manifest,
    written: BTreeSet<String>,
    open: bool,
}

impl OutputArgs {
    pub fn folder(&self, name: &str, inputs: &[&Path]) -> Result<Folder, Failure> {
        let path = self.out.clone().unwrap_or_else(|| Path::new("output").join(safe_name(name)));
        let manifest = Manifest::read(path.join(MANIFEST));
        let folder = Folder { path, inputs: Inputs::of(inputs), manifest, written: BTreeSet::new(), open: self.open };
        if !self.json {
            folder.refuse_links(MANIFEST)?;
            folder.inputs.refuse(&folder.manifest.path)?;
            // Every answer has a page, so this is known before any work is done.
            folder.refuse_to_replace(PAGE)?;
        }
        Ok(folder)
    }
}

impl Folder {
    /// The folder itself may be a link. Nothing in it is followed.
    fn refuse_links(&self, name: &str) -> Result<(), Failure> {
        let mut steps = Path::new(name).ancestors().filter(|step| !step.as_os_str().is_empty());
        match steps.find(|step| self.path.join(step).is_symlink()) {
            Some(link) => Err(Failure::about(&self.path.join(link), format!("is a link, and is not followed; {MEND}"))),
            None => Ok(()),
        }
    }

    fn refuse_to_replace(&self, name: &str) -> Result<(), Failure> {
        let path = self.path.join(name);
        self.inputs.refuse(&path)?;
        self.refuse_links(name)?;
        self.manifest
            .objection(name)
            .map_or(Ok(()), |objection| Err(Failure::about(&path, format!("{objection}; {MEND}"))))
    }

    /// Writes none of them unless all may be written.
    pub fn add(&mut self, files: Vec<File>) -> Result<(), Failure> {
        if files.is_empty() {
            return Ok(());
        }
        files.iter().try_for_each(|file| self.refuse_to_replace(&file.path))?;
        let listed = files.iter().map(|file| (&*file.path, &*file.bytes));
        self.manifest.add(listed).map_err(|error| cannot_write(&self.path, &error))?;
        self.written.extend(files.iter().map(|file| file.path.clone()));
        files.iter().try_for_each(|file| {
            let path = self.path.join(&file.path);
            disk::replace(&path, &file.bytes).map_err(|error| cannot_write(&path, &error))
        })
    }

    /// An earlier run's files would pass for this one's.
    fn remove_leftovers(&self) {
        let mut emptied = BTreeSet::new();
        for name in self.manifest.names().filter(|&name| !self.written.contains(name)) {
            if self.refuse_to_replace(name).is_ok() {
                // It may be gone already.
                fs::remove_file(self.path.join(name)).ok();
                disk::remove_unfinished(&self.path.join(name));
                emptied.extend(Path::new(name).ancestors().skip(1).filter(|step| !step.as_os_str().is_empty()));
            }
        }
        for folder in emptied.into_iter().rev() {
            // This fails unless it is empty.
            fs::remove_dir(self.path.join(folder)).ok();
        }
    }

    /// Writes the last files, tidies the folder, and shows the blocks.
    pub fn deliver(mut self, files: Vec<File>, mut blocks: Vec<Block>) -> Result<(), Failure> {
        self.add(files)?;
        self.remove_leftovers();
        self.manifest
            .settle(|name| self.written.contains(name))
            .map_err(|error| cannot_write(&self.manifest.path, &error))?;
        let page = self.path.join(PAGE);
        blocks.push(Block::Text(format!("Wrote {}, with charts and data beside it.", page.display())));
        if let Some(Err(error)) = self.open.then(|| open::that_detached(&page)) {
            blocks.push(Block::Text(format!("No browser would open it: {error}.")));
        }
        output::show(&blocks)
    }
}

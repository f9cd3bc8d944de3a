//! The list of the files that sparkfit wrote in a folder, each with a checksum. Only those are ever replaced.
//!
//! A file is listed before it is written, so that after an interrupted run the next still knows it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use super::disk;

pub struct Manifest {
    pub path: PathBuf,
    /// For each file, by its path from the folder: every checksum that it may have.
    listed: BTreeMap<String, Vec<String>>,
}

fn checksum(bytes: &[u8]) -> String {
    format!("{}-{:08x}", bytes.len(), crc32fast::hash(bytes))
}

impl Manifest {
    /// A list that is missing or cannot be read vouches for nothing.
    pub fn read(path: PathBuf) -> Self {
        let mut listed: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (name, checksum) in
            fs::read_to_string(&path).unwrap_or_default().lines().filter_map(|line| line.rsplit_once('\t'))
        {
            if Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
                listed.entry(name.to_owned()).or_default().push(checksum.to_owned());
            }
        }
        Self { path, listed }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.listed.keys()
    }

    /// Why the folder's file of this name must stay as it is, if it must.
    pub fn objection(&self, name: &str) -> Option<&'static str> {
        let path = self.path.with_file_name(name);
        match self.listed.get(name).filter(|_| path.is_file()) {
            _ if !path.exists() => None,
            None => Some("was not written by sparkfit, and is not replaced"),
            Some(checksums) if fs::read(&path).is_ok_and(|bytes| checksums.contains(&checksum(&bytes))) => None,
            Some(_) => Some("has changed since sparkfit wrote it, and is kept"),
        }
    }

    /// Lists files that are about to be written.
    pub fn add<'f>(&mut self, files: impl Iterator<Item = (&'f str, &'f [u8])>) -> io::Result<()> {
        let mut lines = String::new();
        for (name, bytes) in files {
            lines += &format!("{name}\t{}\n", checksum(bytes));
            self.listed.entry(name.to_owned()).or_default().push(checksum(bytes));
        }
        fs::create_dir_all(disk::folder_of(&self.path))?;
        fs::File::options().create(true).append(true).open(&self.path)?.write_all(lines.as_bytes())
    }

    /// Once all is written, lists only the files that it `keeps`, each as it is now.
    pub fn settle(&self, keeps: impl Fn(&str) -> bool) -> io::Result<()> {
        let kept = self.listed.iter().filter(|(name, _)| keeps(name));
        let lines: String =
            kept.filter_map(|(name, checksums)| Some(format!("{name}\t{}\n", checksums.last()?))).collect();
        disk::replace(&self.path, lines.as_bytes())
    }
}

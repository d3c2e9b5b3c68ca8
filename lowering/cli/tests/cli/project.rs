//! A scratch folder of Incan files.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Finished, chaski, finish};

pub struct Project(TempDir);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `chaski` in this folder, with the words of `line` as its arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = chaski();
        command.current_dir(&self.0).args(line.split(' '));
        command
    }

    pub fn run(&self, line: &str) -> Finished {
        finish(&mut self.command(line))
    }

    /// What a terminal would show for these commands, short of the runtime's first build.
    pub fn transcript(&self, lines: &[&str]) -> String {
        let session = lines.iter().map(|line| {
            let Finished { status, stdout, stderr } = self.run(line);
            let is_progress = ["Building the", "Waiting for"].iter().any(|p| stderr.starts_with(p));
            let stderr = if is_progress { "" } else { &stderr };
            format!("$ chaski {line}\n{stdout}{stderr}[exit {}]\n\n", status.unwrap())
        });
        session.collect()
    }
}

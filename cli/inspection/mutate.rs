//! `mutate`: a file or a project with several faults, and its key.

use std::path::{Path, PathBuf};

use mbhmpi_history::{ChangedFile, changed_files, export_tree, range_end, tracked_files};
use mbhmpi_inspection::{Key, ReviewerCopy, all_files, changed_file_diff, real_path, set_aside};
use miette::{IntoDiagnostic, Result, bail, miette};

use super::change::Diff;
use super::choice::{Chooser, Reader};
use super::editable::{Editable, Kind};
use super::paths::{is_taken, keep_apart, make_directory, shown};
use super::planting::{FileArgument, Planting, nothing_to_plant};
use super::suite::Testing;
use crate::changes::explain;
use crate::destination;
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, count};

/// How many of the files that a copy lacks are named.
const MOST_NAMED: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Mutate {
    /// A Python file, or FILE::function to plant only there; with --diff, any files or directories
    #[arg(value_name = "FILE", required_unless_present = "diff")]
    paths: Vec<PathBuf>,
    /// Copy the project, and plant on the lines changed since this git reference or in this range A..B
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    /// Where to write the change with its faults, as a diff [default: DIRECTORY.diff]
    #[arg(long, value_name = "FILE", requires = "diff")]
    patch: Option<PathBuf>,
    #[command(flatten)]
    planting: Planting,
    #[command(flatten)]
    testing: Testing,
    /// The same seed gives the same mutant
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Where to write the mutant; with --diff, a new directory
    #[arg(short, long, value_name = "MUTANT")]
    output: PathBuf,
    /// Where to write the key, which holds the answers
    #[arg(long)]
    key: PathBuf,
}

impl Mutate {
    pub(super) fn run(self) -> Result<Exit> {
        match &self.diff {
            Some(since) => self.mutate_change(&Diff { since, paths: &self.paths })?,
            None => self.mutate_file(&FileArgument::only(&self.paths)?)?,
        }
        Ok(Exit::Done)
    }

    fn mutate_file(&self, argument: &FileArgument) -> Result<()> {
        keep_apart(&[("FILE", &argument.path), ("-o", &self.output), ("--key", &self.key)])?;
        let (earlier, file) = (self.earlier_key()?, argument.read()?);
        let chooser = Chooser::new(&self.planting, &self.testing, Reader::Anyone)?;
        let key = chooser.plant(&[file], self.seed)?.and_then(|mut keys| keys.pop());
        let key = Key::of_file(key.ok_or_else(|| nothing_to_plant(&argument.path))?);
        let mut replaces_its_mutant = false;
        destination::check(&self.output, "a mutant as it was planted with this key", |bytes| {
            replaces_its_mutant = earlier.as_ref().is_some_and(|key| key.is_mutant(bytes));
            replaces_its_mutant || key.is_mutant(bytes)
        })?;
        // The key comes first: a mutant without one could never be undone.
        self.write_key(&key, earlier.filter(|_| !replaces_its_mutant))?;
        output::write_file(&self.output, key.files[0].mutant().bytes())?;
        let (mutant, answers) = (shown(&self.output), shown(&self.key));
        output::note(format_args!(
            "Planted {} in {mutant}, a copy of {}. The answers are in {answers}.\n\
             Repair what you can find, then run: mbhmpi score {}",
            self.planted(&key),
            shown(&argument.path),
            shlex::try_join([&*answers, &*mutant]).unwrap_or_default(),
        ));
        Ok(())
    }

    fn mutate_change(&self, diff: &Diff) -> Result<()> {
        let mut beside = self.output.components().as_path().as_os_str().to_owned();
        beside.push(".diff");
        let patch = self.patch.clone().unwrap_or(beside.into());
        self.check_places(&patch)?;
        let (here, exported) = (Path::new("."), tempfile::tempdir().into_diagnostic()?);
        let changed = changed_files(here, diff.since).map_err(explain)?;
        let (version, mut files) = match range_end(diff.since) {
            Some(end) => {
                export_tree(here, end, exported.path()).map_err(explain)?;
                (exported.path(), all_files(exported.path()))
            }
            None => (here, self.work_tree_files(&changed)?),
        };
        let outputs = [&self.key, &patch].map(|path| real_path(path));
        files.retain(|file| !outputs.contains(&real_path(file)));
        let copy = ReviewerCopy::new(here, version, files);
        let key = self.plant_change(diff, version, &copy)?;

        // The copy gets its name only when it is whole.
        let parent = real_path(&self.output).parent().map(PathBuf::from).unwrap_or_default();
        make_directory(&parent)?;
        let (earlier, folder) =
            (self.earlier_key()?, tempfile::tempdir_in(parent).into_diagnostic()?);
        let draft = folder.path().join("copy");
        let links = copy.write(&key, &draft).map_err(output::report)?;
        let bytes = as_diff(&changed, &draft);
        let patch = Editable { kind: Kind::ReviewerDiff, path: patch, bytes };
        patch.check()?;
        // If two commands run at once, only the one whose rename succeeds writes a key.
        std::fs::rename(draft, &self.output)
            .map_err(|error| miette!("cannot write {}: {error}", shown(&self.output)))?;
        self.write_key(&key, earlier)?;
        patch.write()?;
        tell_of_left_out(&links, "link", "leading out of the project");
        output::note(format_args!(
            "Planted {} in {}, a copy of the project. The change is in {}, and the answers are in {}.\n\
             Have it reviewed, then run: mbhmpi score {} --findings FILE",
            self.planted(&key),
            shown(&self.output),
            shown(&patch.path),
            shown(&self.key),
            shlex::try_quote(&shown(&self.key)).unwrap_or_default(),
        ));
        Ok(())
    }

    fn plant_change(&self, diff: &Diff, version: &Path, copy: &ReviewerCopy) -> Result<Key> {
        let chooser = Chooser::new(&self.planting, &self.testing, Reader::Reviewer)?;
        let mut files = diff.clean_files(version)?;
        let untracked: Vec<_> = (files.extract_if(.., |file| !copy.holds(file.name.as_ref())))
            .map(|file| PathBuf::from(file.name))
            .collect();
        tell_of_left_out(&untracked, "untracked file", "(`git add -N` puts one in)");
        let keys = chooser.plant(&files, self.seed)?;
        Ok(copy.key(keys.ok_or_else(|| miette!("there is {}", diff.nothing_to_plant()))?))
    }

    /// What git tracks, and the new files that the user named. Any other may hold a secret.
    fn work_tree_files(&self, changed: &[ChangedFile]) -> Result<Vec<PathBuf>> {
        let named: Vec<_> = self.paths.iter().map(|path| real_path(path)).collect();
        let new = changed.iter().map(|file| file.path.clone());
        let mut files = tracked_files(Path::new(".")).map_err(explain)?;
        files.extend(new.filter(|file| named.contains(&real_path(file))));
        Ok(files)
    }

    fn check_places(&self, patch: &Path) -> Result<()> {
        let is_empty = self.output.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        if self.output.exists() && !is_empty {
            return Err(is_taken(&self.output));
        }
        let copy = real_path(&self.output);
        let is_inside = |path: &&Path| real_path(path).starts_with(&copy);
        if let Some(path) = [&*self.key, patch].into_iter().find(is_inside) {
            bail!("{} must lie outside the copy, which holds only the project", shown(path));
        }
        keep_apart(&[("--key", &self.key), ("--patch", patch)])
    }

    /// The key that `--key` holds now. Any other content there is refused.
    fn earlier_key(&self) -> Result<Option<Key>> {
        let mut earlier = None;
        destination::check(&self.key, "a key", |bytes| {
            earlier = Key::from_json(bytes).ok();
            earlier.is_some()
        })?;
        Ok(earlier)
    }

    /// `in_use` is the key that is there, if its mutant may be under repair or review elsewhere.
    fn write_key(&self, key: &Key, in_use: Option<Key>) -> Result<()> {
        let json = key.to_json();
        if in_use.is_some_and(|earlier| earlier.to_json() != json) {
            let kept = set_aside(&self.key).map_err(output::report)?;
            output::note(format_args!("The key of the earlier mutant is now {}.", shown(&kept)));
        }
        output::write_file(&self.key, json)
    }

    fn planted(&self, key: &Key) -> String {
        count(key.planted(), "fault")
            + if key.planted() < self.planting.count() { " (no more fit)" } else { "" }
    }
}

fn tell_of_left_out(files: &[impl AsRef<Path>], noun: &str, reason: &str) {
    let mut names: Vec<_> =
        files.iter().take(MOST_NAMED).map(|file| shown(file.as_ref())).collect();
    names.extend((files.len() > MOST_NAMED).then(|| "…".into()));
    if !files.is_empty() {
        let files = count(files.len(), noun);
        output::note(format_args!("Left out {files} {reason}: {}.", names.join(", ")));
    }
}

/// The change from the base to the copy.
fn as_diff(changed: &[ChangedFile], copy: &Path) -> Vec<u8> {
    let diff = |ChangedFile { path, old_path, old }: &ChangedFile| {
        let path_in_copy = Some(copy.join(path)).filter(|file| !file.is_symlink());
        let new = path_in_copy.and_then(|file| std::fs::read(file).ok());
        let (old_name, name) = (name_of(old_path), name_of(path));
        changed_file_diff(Some(&*old_name).zip(old.as_deref()), Some(&*name).zip(new.as_deref()))
    };
    changed.iter().flat_map(diff).collect()
}

//! `mutate`: a file or a project with several faults, and its key.

use std::path::{Path, PathBuf};

use mbhmpi_history::{ChangedFile, changed_files, export_tree, range_end, tracked_files};
use mbhmpi_inspection::{
    Key, ProjectKey, all_files, changed_file_diff, plant_across, real_path, write_copy,
};
use miette::{IntoDiagnostic, Result, bail, miette};

use super::change::Change;
use super::planting::{Planting, Target, nothing_to_plant};
use super::store::{failure, keep_apart, make_directory, shown};
use crate::changes::explain;
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, count};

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
        for pack in &self.planting.rules.packs {
            keep_apart(&[("--rules", pack), ("-o", &self.output), ("--key", &self.key)])?;
        }
        match &self.diff {
            Some(since) => self.mutate_change(&Change { since, paths: &self.paths })?,
            None => self.mutate_file(&Target::only(&self.paths)?)?,
        }
        Ok(Exit::Done)
    }

    fn mutate_file(&self, target: &Target) -> Result<()> {
        keep_apart(&[("FILE", &target.path), ("-o", &self.output), ("--key", &self.key)])?;
        let subject = target.subject()?;
        let key =
            subject.planter(&self.planting.matcher()?).plant(self.planting.count(), self.seed);
        let key = key.ok_or_else(|| nothing_to_plant(&target.path))?;
        // The key comes first: a mutant without one could never be undone.
        output::write_file(&self.key, key.to_json())?;
        output::write_file(&self.output, key.mutant().bytes())?;
        let (mutant, answers) = (shown(&self.output), shown(&self.key));
        output::note(format_args!(
            "Planted {} in {mutant}, a copy of {}. The answers are in {answers}.\n\
             Repair what you can find, then run: mbhmpi score {}",
            self.planted(&[key]),
            shown(&target.path),
            shlex::try_join([&*answers, &*mutant]).unwrap_or_default(),
        ));
        Ok(())
    }

    fn mutate_change(&self, change: &Change) -> Result<()> {
        let mut beside = self.output.components().as_path().as_os_str().to_owned();
        beside.push(".diff");
        let patch = self.patch.clone().unwrap_or(beside.into());
        self.check_outputs(&patch)?;
        let (here, exported) = (Path::new("."), tempfile::tempdir().into_diagnostic()?);
        let changed = changed_files(here, change.since).map_err(explain)?;
        let (root, mut files) = match range_end(change.since) {
            Some(end) => {
                export_tree(here, end, exported.path()).map_err(explain)?;
                (exported.path(), all_files(exported.path()))
            }
            None => (here, work_tree_files(&changed)?),
        };
        let outputs = [&self.key, &patch].map(|path| real_path(path));
        files.retain(|file| !outputs.contains(&real_path(file)));

        let (matcher, subjects) = (self.planting.matcher()?, change.subjects(root)?);
        for subject in &subjects {
            keep_apart(&[
                ("a changed file", subject.name.as_ref()),
                ("--key", &self.key),
                ("--patch", &patch),
            ])?;
        }
        let planters =
            Vec::from_iter(subjects.iter().map(|it| it.planter(&matcher).only_where_preferred()));
        let keys = plant_across(&planters, self.planting.count(), self.seed);
        let keys = keys.ok_or_else(|| miette!("there is {}", change.nothing_to_plant()))?;
        let project = ProjectKey::new(keys, files.iter().map(|file| name_of(file)));
        let planted = |path: &Path| {
            project
                .keys
                .iter()
                .find(|key| key.file() == name_of(path))
                .map(|key| key.mutant().bytes())
        };

        // The copy gets its name only when it is whole.
        let parent = real_path(&self.output).parent().map(PathBuf::from).unwrap_or_default();
        make_directory(&parent)?;
        let draft = tempfile::tempdir_in(parent).into_diagnostic()?;
        let copy = draft.path().join("copy");
        write_copy(root, &files, &copy, planted).map_err(failure)?;
        output::write_file(&self.key, project.to_json())?;
        output::write_file(&patch, as_diff(&changed, &copy))?;
        std::fs::rename(copy, &self.output)
            .map_err(|error| miette!("cannot write {}: {error}", shown(&self.output)))?;
        output::note(format_args!(
            "Planted {} in {}, a copy of the project. The change is in {}, and the answers are in {}.\n\
             Have it reviewed, then run: mbhmpi score {} --findings FILE",
            self.planted(&project.keys),
            shown(&self.output),
            shown(&patch),
            shown(&self.key),
            shlex::try_quote(&shown(&self.key)).unwrap_or_default(),
        ));
        Ok(())
    }

    fn check_outputs(&self, patch: &Path) -> Result<()> {
        let is_empty = self.output.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        if self.output.exists() && !is_empty {
            bail!(
                help = "choose another directory, or remove this one",
                "{} is there already",
                shown(&self.output)
            );
        }
        let copy = real_path(&self.output);
        let is_inside = |path: &Path| path.ancestors().any(|it| real_path(it) == copy);
        if let Some(path) = [&*self.key, patch].into_iter().find(|path| is_inside(path)) {
            bail!("{} must lie outside the copy, which holds only the project", shown(path));
        }
        keep_apart(&[("--key", &self.key), ("--patch", patch)])
    }

    fn planted(&self, keys: &[Key]) -> String {
        let planted = keys.iter().map(|key| key.mutations().len()).sum();
        count(planted, "fault")
            + if planted < self.planting.count() { " (no more fit)" } else { "" }
    }
}

/// What git tracks, and new Python files. Other new files are left out, since an editor's backup or
/// an earlier key would show the clean code.
fn work_tree_files(changed: &[ChangedFile]) -> Result<Vec<PathBuf>> {
    let mut files = tracked_files(Path::new(".")).map_err(explain)?;
    files.extend(
        changed
            .iter()
            .map(|it| it.path.clone())
            .filter(|it| it.extension().is_some_and(|it| it == "py")),
    );
    files.retain(|file| {
        file.extension().is_none_or(|ending| ending != "pyc") && !file.starts_with(".mbhmpi")
    });
    files.sort();
    files.dedup();
    Ok(files)
}

/// The change from the base to the copy.
fn as_diff(changed: &[ChangedFile], copy: &Path) -> Vec<u8> {
    let diff = |ChangedFile { path, old_path, old }: &ChangedFile| {
        let path_in_copy = Some(copy.join(path)).filter(|it| !it.is_symlink());
        let new = path_in_copy.and_then(|it| std::fs::read(it).ok());
        let (old_name, name) = (name_of(old_path), name_of(path));
        changed_file_diff(Some(&*old_name).zip(old.as_deref()), Some(&*name).zip(new.as_deref()))
    };
    changed.iter().flat_map(diff).collect()
}

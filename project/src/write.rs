//! Writing files whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Writes a file whole or not at all. A link is followed, and a replaced file keeps its mode
/// and its owner.
pub fn write_whole(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), WriteError> {
    replace_file(path, bytes.as_ref()).map_err(|cause| WriteError { path: path.into(), cause })
}

/// The project's `.mbhmpi` directory, made on first use and hidden from git.
pub fn state_directory(root: &Path) -> Result<PathBuf, WriteError> {
    let directory = root.join(".mbhmpi");
    std::fs::create_dir_all(&directory)
        .map_err(|cause| WriteError { path: directory.clone(), cause })?;
    if !directory.join(".gitignore").exists() {
        write_whole(&directory.join(".gitignore"), "*\n")?;
    }
    Ok(directory)
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe, such as /dev/stdout, cannot be replaced.
        return std::fs::write(path, bytes);
    }
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    folder.metadata()?;
    let mut draft =
        tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
    draft.write_all(bytes)?;
    if let Some(metadata) = existing {
        if keep_owner(draft.as_file(), &metadata).is_err() {
            // Only root may give a file away. The draft has shown that the disk has room.
            drop(draft);
            return std::fs::write(&path, bytes);
        }
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.persist(&path)?;
    Ok(())
}

#[cfg(unix)]
fn keep_owner(draft: &std::fs::File, original: &std::fs::Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(draft, Some(original.uid()), Some(original.gid()))
}

#[cfg(not(unix))]
fn keep_owner(_: &std::fs::File, _: &std::fs::Metadata) -> io::Result<()> {
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{MetadataExt, chown};

    #[test]
    fn a_replaced_file_keeps_its_owner() {
        let file = tempfile::NamedTempFile::new().unwrap();
        // This fails for anyone but root, and then the file stays the user's own.
        let _ = chown(file.path(), Some(1234), Some(5678));
        let owner = || file.path().metadata().map(|file| (file.uid(), file.gid())).unwrap();
        let before = owner();
        super::write_whole(file.path(), "new").unwrap();
        assert_eq!((owner(), std::fs::read(file.path()).unwrap()), (before, b"new".to_vec()));
    }
}

//! The files of a Django project that set it up, and are not what its tests are about.

use std::path::Path;

use regex::Regex;

/// Where a project may name its settings module, beside each manage.py.
const CONFIGURATION: [&str; 5] =
    ["manage.py", "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"];
const VARIABLE: &str = "DJANGO_SETTINGS_MODULE";
const ENTRY_POINTS: [&str; 3] = ["manage.py", "wsgi.py", "asgi.py"];

/// Takes migrations, settings and entry points out of the names of files below `root`.
pub(crate) fn leave_out_set_up(root: &Path, names: &mut Vec<&str>) {
    let read = |name: &str| std::fs::read_to_string(root.join(name)).unwrap_or_default();
    let is_entry_point = |name: &str| ENTRY_POINTS.contains(&split(name).1);
    let naming = names.iter().copied().filter(|name| is_entry_point(name)).chain(CONFIGURATION);
    let mut modules: Vec<_> = naming.flat_map(|name| settings_named_in(&read(name))).collect();
    modules.extend(std::env::var(VARIABLE));
    names.retain(|name| {
        let is_in_migrations = split(split(name).0).1 == "migrations";
        !(is_in_migrations && read(name).contains("migrations.Migration")
            || is_entry_point(name) && read(name).contains("django.core")
            || modules.iter().any(|module| is_settings(name, module)))
    });
}

/// The directory and the last part of a name.
fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

fn settings_named_in(text: &str) -> Vec<String> {
    if !text.contains(VARIABLE) {
        return Vec::new();
    }
    let assignment = format!(r#"{VARIABLE}["'\]]*\s*[,=:]\s*["']?([A-Za-z0-9_.]+)"#);
    let assignment = Regex::new(&assignment).expect("the pattern is well formed");
    assignment.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Whether a file is the settings `module`, or one of its variants for other machines.
fn is_settings(name: &str, module: &str) -> bool {
    let (name, module) = (format!("/{name}"), format!("/{}", module.replace('.', "/")));
    let ((folder, file), package) = (split(&name), split(&module).0);
    let is_beside = !package.is_empty() && folder.ends_with(package);
    name.ends_with(&format!("{module}.py")) && (is_beside || folder.matches('/').count() == 0)
        || folder.ends_with(&module)
        || is_beside && (package.ends_with("/settings") || file.contains("settings"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_module_is_found_however_it_is_named() {
        for text in [
            "os.environ.setdefault(\n    \"DJANGO_SETTINGS_MODULE\", \"site.dev\")",
            "os.environ['DJANGO_SETTINGS_MODULE'] = 'site.dev'",
            "[pytest]\nDJANGO_SETTINGS_MODULE = site.dev\n",
        ] {
            assert_eq!(settings_named_in(text), ["site.dev"]);
        }
    }

    #[test]
    fn an_apps_own_settings_are_code() {
        assert!(is_settings("src/site/settings.py", "site.settings"));
        assert!(is_settings("site/local_settings.py", "site.settings"));
        assert!(is_settings("site/settings/base.py", "site.settings"));
        assert!(is_settings("site/settings/base.py", "site.settings.dev"));
        assert!(is_settings("settings.py", "settings"));
        assert!(!is_settings("site/urls.py", "site.settings"));
        assert!(!is_settings("shop/settings.py", "site.settings"));
        assert!(!is_settings("shop/settings.py", "settings"));
    }
}

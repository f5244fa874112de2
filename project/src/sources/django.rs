//! The files of a Django project that set it up, and are not what its tests are about.

use regex::Regex;

use super::Files;
use crate::names::split;

/// Where a project may name its settings module, beside each entry point.
const CONFIGURATION: [&str; 4] = ["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"];
const VARIABLE: &str = "DJANGO_SETTINGS_MODULE";
const ENTRY_POINTS: [&str; 3] = ["manage.py", "wsgi.py", "asgi.py"];

pub(super) struct Django<'f> {
    entry_points: Vec<&'f str>,
    settings_modules: Vec<String>,
}

impl<'f> Django<'f> {
    pub(super) fn of(files: &'f Files) -> Self {
        let read = |name: &str| String::from_utf8_lossy(&files.read(name)).into_owned();
        let named: Vec<_> =
            files.names().filter(|name| ENTRY_POINTS.contains(&split(name).1)).collect();
        let naming = named.iter().copied().chain(CONFIGURATION);
        let modules = naming.flat_map(|name| settings_named_in(&read(name)));
        Self {
            settings_modules: modules.chain(std::env::var(VARIABLE)).collect(),
            entry_points: named
                .into_iter()
                .filter(|name| is_entry_point(name, &read(name)))
                .collect(),
        }
    }

    /// The folders that have a manage.py.
    pub(super) fn sites(&self) -> impl Iterator<Item = &'f str> {
        let places = self.entry_points.iter().map(|&name| split(name));
        places.filter(|&(_, file)| file == "manage.py").map(|(folder, _)| folder)
    }

    pub(super) fn is_set_up(&self, files: &Files, name: &str) -> bool {
        let is_named =
            |module: &String| name.ends_with(&format!("{}.py", module.replace('.', "/")));
        // A variant of the settings assigns values. A helper beside them defines functions.
        let is_helper = || {
            let code = String::from_utf8_lossy(&files.read(name)).into_owned();
            has_definitions(&code) && !code.contains("import *") && !code.contains("INSTALLED_APPS")
        };
        let modules = &self.settings_modules;
        self.entry_points.contains(&name)
            || modules.iter().any(|module| is_settings(name, module))
                && (modules.iter().any(is_named) || !is_helper())
    }
}

fn has_definitions(code: &str) -> bool {
    code.lines().any(|line| line.starts_with("def ") || line.starts_with("class "))
}

/// A library's wsgi.py may use `django.core` too, but it defines things and chooses no settings.
fn is_entry_point(name: &str, code: &str) -> bool {
    let is_library =
        !name.ends_with("manage.py") && !code.contains(VARIABLE) && has_definitions(code);
    code.contains("django.core") && !is_library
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

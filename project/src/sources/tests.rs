//! Small projects, each written as files that begin with a line `--- NAME REASON`. The reason is
//! left out for a source.

use std::process::Command;

use tempfile::TempDir;

use super::*;

struct Project {
    folder: TempDir,
    /// Each Python file, with its reason as `Debug` shows it.
    expected: BTreeMap<String, String>,
}

impl Project {
    fn of(files: &str) -> Self {
        let mut project = Self { folder: TempDir::new().unwrap(), expected: BTreeMap::new() };
        for file in files.split("\n--- ").skip(1) {
            let (header, text) = file.split_once('\n').unwrap_or((file, ""));
            let (name, reason) = header.split_once(' ').unwrap_or((header, "source"));
            project.write(name, text);
            if reason != "unseen" && (name.ends_with(".py") || !name.contains('.')) {
                project.expected.insert(name.into(), reason.into());
            }
        }
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, format!("{text}\n")).unwrap();
    }

    fn git(&self, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").args(arguments);
        assert!(git.current_dir(&self.folder).output().unwrap().status.success());
    }

    fn sources(&self) -> Sources {
        let root = self.folder.path();
        Sources::find(root, &crate::config::settings(root).unwrap()).unwrap()
    }

    #[track_caller]
    fn check(&self) {
        let word =
            |reason: Option<Reason>| reason.map_or("source".into(), |why| format!("{why:?}"));
        let found: BTreeMap<_, _> =
            self.sources().files().map(|(name, reason)| (name.to_owned(), word(reason))).collect();
        assert_eq!(found, self.expected);
    }
}

#[track_caller]
fn check(files: &str) {
    Project::of(files).check();
}

#[test]
fn without_metadata_all_is_source_but_what_a_name_speaks_against() {
    check(
        "
--- shop.py
--- src/generate.py
--- store/tools/rates.py
--- store/examples/coupons.py
--- setup.py Script
--- scripts/release.py Script
--- docs/conf.py Docs
--- conftest.py Test
--- test/helper.py Test
--- store/tests/helper.py Test
--- env/pyvenv.cfg
--- env/lib/six.py unseen
--- .tox/hidden.py unseen",
    );
    check("\n--- tasks.py\n--- tests/check.py Test");
}

#[test]
fn what_the_product_imports_is_source_however_it_is_spelled() {
    for import in [
        "import tools.rates",
        "import os, tools.rates as rates",
        "from tools import (  # why\n    other,\n    rates,\n)",
        "from \\\n    tools.rates import *",
        "def f():\r\n    if x: from tools.rates import rate",
        "\u{feff}import tools.rates",
        "rates = importlib.import_module(\n    'tools.rates')",
    ] {
        check(&format!(
            "\n--- shop.py\n{import}
--- tools/__init__.py
--- tools/rates.py\nfrom .tables import RATES
--- tools/tables.py\nimport tasks
--- tasks.py
--- tools/release.py Script"
        ));
    }
    check("\n--- shop.py\n'''\nimport tasks\n'''\nfrom os import tasks\n--- tasks.py Script");
}

#[test]
fn a_tests_name_gives_way_to_evidence() {
    check(
        "
--- pytest.ini
[pytest]
testpaths = tests
--- store/__init__.py
from . import (
    tests,
)
from .test import client
--- store/tests.py
def test_odd(n): ...
--- store/ab_test.py
def variant(user): ...
--- store/test/client.py
--- store/testing/asserts.py
--- store/testing/tests/test_asserts.py Test
--- store/management/commands/test_email.py
--- store/test_base.py TestName
import pytest
--- store/test_cart.py Test
async def test_total(): ...
--- billing/test/factories.py Test
--- billing/test/test_bill.py Test
def test_bill(): ...
--- speed_test.py TestName
--- tests/test_store.py Test",
    );
}

#[test]
fn a_collected_test_is_no_source_even_if_it_is_imported() {
    check("\n--- shop.py\nimport test_shop\n--- test_shop.py Test\ndef test_total(): ...");
}

#[test]
fn pytests_settings_tell_where_the_tests_are() {
    for settings in [
        "pytest.ini\n[pytest]\ntestpaths = qa shop\npython_files =\n  check_*.py\npython_functions = it_*",
        "setup.cfg\n[tool:pytest]\ntestpaths = ./qa/ sh*\npython_files = check_*.py\npython_functions = it_",
        "pyproject.toml\n[tool.pytest]\ntestpaths = ['qa', 'shop']\npython_files = ['*.py']\npython_functions = ['it_']",
    ] {
        check(&format!(
            "\n--- {settings}
--- shop/cart.py
--- qa/helpers.py Test
--- qa/check_cart.py Test\ndef it_adds(): ..."
        ));
    }
    check(
        "
--- tox.ini
[pytest]
testpaths = app
--- run.py
--- app/cart.py
--- app/test_cart.py Test
def test_cart(): ...",
    );
}

#[test]
fn each_backend_says_what_is_shipped() {
    let toml = |keys: &str| format!("pyproject.toml\n{keys}");
    let setup = |arguments: &str| format!("setup.py Script\nsetuptools.setup({arguments})");
    for metadata in [
        toml("tool.setuptools.packages = ['tools.rates']"),
        toml("tool.setuptools.package-dir = { rates = 'tools/rates' }"),
        toml("tool.setuptools.package-dir = { '' = 'tools' }"),
        toml("tool.setuptools.packages.find.include = ['tools*']"),
        toml("tool.setuptools.packages.find.where = ['tools']"),
        toml("tool.hatch.build.targets.wheel.packages = ['tools/rates']"),
        toml("tool.hatch.build.only-include = ['tools']"),
        toml("tool.hatch.build.include = ['rates/']"),
        toml("tool.flit.module.name = 'tools.rates'"),
        toml("tool.poetry.packages = [{ include = 'r*', from = 'tools' }, { include = 'old', format = 'sdist' }]"),
        toml("tool.pdm.build.package-dir = 'tools'"),
        toml("tool.pdm.build.includes = ['tools/**/*.py']"),
        toml("tool.uv.build-backend = { module-root = 'tools', module-name = ['rates'] }"),
        toml("tool.maturin.python-source = 'tools'"),
        toml("tool.scikit-build.wheel.packages = ['tools/rates']"),
        toml("project.name = 'Tools'\n[build-system]"),
        "setup.cfg\n[options]\npackages = find:\npackage_dir =\n  =tools".into(),
        "setup.cfg\n[options]\npackages = find_namespace:\n[options.packages.find]\ninclude = tools.*".into(),
        setup("packages=find_packages('tools', exclude=['x'])"),
        setup("name=NAME, packages=('tools.rates',)"),
    ] {
        check(&format!(
            "\n--- {metadata}\n--- tools/rates/__init__.py\n--- old/__init__.py Unpackaged\n--- release.py Unpackaged"
        ));
    }
}

#[test]
fn commands_and_what_the_tests_import_count_beside_a_package() {
    check(
        "
--- pyproject.toml
[build-system]
[project]
name = 'shop'
scripts.rate = 'tools.rate:main [fast]'
[tool.setuptools]
script-files = ['scripts/serve']
--- src/shop/__init__.py
--- tools/rate.py
--- scripts/serve
#!/usr/bin/env python3
--- server.py
import routes
--- routes.py
--- release.py Unpackaged
--- examples/basic.py Docs
--- tests/test_all.py Test
import server, examples.basic",
    );
}

#[test]
fn metadata_that_builds_nothing_hides_nothing() {
    for keys in [
        "project.name = 'shop'",
        "[build-system]\n[tool.poetry]\nname = 'shop'\npackage-mode = false",
    ] {
        check(&format!("\n--- pyproject.toml\n{keys}\n--- shop/__init__.py\n--- worker.py"));
    }
    check(
        "\n--- pyproject.toml\nproject.name = 'x'\n[build-system]\n--- src/generate.py\n--- shop.py",
    );
}

#[test]
fn the_members_of_a_workspace_are_judged_by_their_own_metadata() {
    for workspace in [
        "tool.uv.workspace = { members = ['tools/*'], exclude = ['tools/old'] }",
        "tool.pdm.workspace.members = ['tools/core']",
        "tool.hatch.envs.default.workspace.members = [{ path = 'tools/core' }]",
        "tool.uv.sources.core.path = './tools/core'",
        "tool.poetry.dependencies.core = { path = 'tools/core', develop = true }",
    ] {
        check(&format!(
            "\n--- pyproject.toml\nproject.name = 'app'\n{workspace}\n[build-system]
--- src/app.py
--- tools/core/pyproject.toml\nproject.name = 'core'\n[build-system]
--- tools/core/src/core.py
--- tools/core/docs/conf.py Docs
--- tools/core/testing/helper.py Test
--- tools/old/pyproject.toml
--- tools/old/old.py Script"
        ));
    }
}

#[test]
fn a_monorepo_needs_no_list_of_its_projects() {
    check(
        "
--- libs/core/setup.py Script
setup(packages=find_packages())
--- libs/core/core/__init__.py
--- libs/core/core/setup.py
--- services/api/pyproject.toml
{{ a template }}
--- services/api/main.py
--- services/api/scripts/seed.py Script
--- examples/plugin/pyproject.toml
project = { name = 'plugin', scripts.go = 'plugin:go' }
--- examples/plugin/plugin.py Docs",
    );
}

#[test]
fn generated_and_borrowed_code_is_left_out_though_it_is_imported() {
    check(
        "
--- shop/__init__.py
from . import order_pb2, client, _version, version, _vendor
--- shop/order_pb2.py Generated
--- shop/client.py Generated
# Code generated by a tool. DO NOT EDIT.
--- shop/_version.py Generated
__version__ = '1.0'
--- shop/version.py
def parse(text): ...
--- shop/_vendor/__init__.py Vendored
--- third_party/six.py Vendored
--- vendor/models.py
--- lib/.git
--- lib/other.py Submodule
--- db/script.py.mako
--- db/env.py Migration
--- db/revisions/1a2b_add.py Migration
down_revision: str | None = None
--- shop/versions/v1.py
def upgrade(): ...",
    );
}

#[test]
fn a_django_site_is_its_apps() {
    check(
        "
--- pyproject.toml
tool.poetry.name = 'mysite'
[build-system]
--- manage.py Settings
import os, django.core
os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'mysite.settings')
--- mysite/settings.py Settings
INSTALLED_APPS = ['polls', 'docs.apps.DocsConfig', 'tests', '']
SCRIPTS = BASE / 'scripts'
--- mysite/wsgi.py Settings
from django.core.wsgi import get_wsgi_application
--- mysite/settings_dev.py Settings
DEBUG = True
--- mysite/settings_utils.py
def load(): ...
--- mysite/urls.py
--- api/wsgi.py
from django.core.handlers.wsgi import WSGIHandler
def make_handler(): ...
--- docs/views.py
--- scripts/seed.py Script
--- polls/settings.py
--- polls/tests.py Test
class Polls(TestCase):
    def test_vote(self): ...
--- polls/migrations/__init__.py Migration
--- polls/migrations/0001_initial.py Migration
class Migration(migrations.Migration): ...
--- tests/models.py Test",
    );
}

#[test]
fn a_script_counts_if_python_runs_it() {
    check(
        "
--- bin/a\n#!/usr/bin/python3.12 -u
--- bin/b\n#! /usr/bin/env -S PYTHONUTF8=1 python\r
--- bin/c\n#!/usr/bin/env -S uv run --script
--- bin/d unseen\n#!/bin/sh\npython a
--- bin/e unseen\n#!/opt/python/bin/bash
--- bin/f.py.in\n#!/usr/bin/python",
    );
}

#[test]
fn a_tracked_file_is_source_whatever_gitignore_says() {
    let project = Project::of(
        "
--- .gitignore\nlib/\nlocal_*\nenv/
--- shop.py\nimport local_keys
--- local_keys.py Ignored
--- local_rates.py
--- lib/deep/rates.py
--- lib/new.py Ignored
--- lib/gone.py unseen
--- env/pyvenv.cfg
--- env/six.py unseen",
    );
    project.git(&["init"]);
    project.git(&["add", "-f", "local_rates.py", "lib/deep", "lib/gone.py", "env"]);
    std::fs::remove_file(project.folder.path().join("lib/gone.py")).unwrap();
    project.check();
}

#[test]
fn paths_can_bring_in_any_file() {
    check(
        "
--- pyproject.toml
[tool.mbhmpi]
paths = ['./shop', 'test_cart.py', 'api_pb2.py', 'tests/helpers', 'more_tests', 'vendor', 'made']
exclude = ['*/old.py']
--- .gitignore\nmade/
--- shop/cart.py
--- shop/old.py Excluded
--- shop/order_pb2.py Generated
--- test_cart.py\ndef test_cart(): ...
--- api_pb2.py
--- tests/helpers/fakes.py
--- more_tests/test_a.py Test\ndef test_a(): ...
--- vendor/six.py
--- made/table.py
--- other.py Excluded",
    );
}

#[test]
fn the_summary_names_whole_folders_and_the_largest_first() {
    let generated: String =
        "abcde".chars().map(|name| format!("\n--- shop/{name}_pb2.py")).collect();
    let sources = Project::of(&format!(
        "\n--- shop/cart.py\n--- tools/rates.py\n--- tests/a/b.py\n--- shop/rpc/a_pb2.py\n--- shop/rpc/b_pb2.py{generated}"
    ))
    .sources();
    let summary = sources.summary(|_| true).unwrap();
    assert_eq!(
        summary.text,
        "scripts (tools/rates.py), \
         generated (shop/rpc/, shop/a_pb2.py, shop/b_pb2.py, shop/c_pb2.py and 2 more), tests (tests/)"
    );
    assert!(summary.is_cut_short);
    let one = sources.summary(|name| name == "shop/rpc/a_pb2.py").unwrap();
    assert_eq!(one.text, "generated (shop/rpc/a_pb2.py)");
    assert!(sources.summary(|name| name == "shop/cart.py").is_none());
}

//! Django and plain unittest, each in forks and with no settings.

use super::{field, project, python, run, statuses};
use crate::sandbox::{Outcome, Sandbox};

#[track_caller]
fn in_forks(outcome: Outcome) {
    let stderr = outcome.exits(0).stderr;
    assert!(!stderr.contains("new process") && !stderr.contains("one worker"), "{stderr}");
}

#[test]
fn unittest_needs_no_pytest() {
    let sandbox = project(
        "
--- app.py
LIMIT = 100
def build():
    return [200]
def fee():
    return 300
def weak():
    return 400
def unused():
    return 500
--- tests/test_app.py
import app, unittest
class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.built = app.build()
    def test_a_limit(self): self.assertEqual(app.LIMIT, 100)
    def test_built(self): self.assertEqual(self.built, [200])
    def test_fee(self):
        with self.subTest(): self.assertEqual(app.fee(), 300)
    def test_weak(self): app.weak()",
    );
    let mut bare = python::command(&["-m", "venv", "--without-pip", ".venv"]);
    Outcome::of(bare.current_dir(sandbox.path(""))).exits(0);
    let run = |more: &[&str]| {
        let arguments = [&["run", "--rules", "few.mbr"], more].concat();
        Outcome::of(sandbox.command(&arguments).env_remove("VIRTUAL_ENV"))
    };
    in_forks(run(&["--confirm"]));
    assert_eq!(statuses(&sandbox), ["killed", "killed", "killed", "survived", "no_coverage"]);

    sandbox.write("tests/test_app.py", sandbox.read("tests/test_app.py").replace("300", "0"));
    run(&[]).exits(2).says("test_app.Case.test_fee");
    sandbox.write("tests/test_app.py", "import pytest\n");
    run(&[]).exits(2).says("has no pytest");
}

const DJANGO: &str = "
--- manage.py
import os, sys
os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'config.settings')
from django.core.management import execute_from_command_line
execute_from_command_line(sys.argv)
--- config/settings.py
INSTALLED_APPS = ['library']
DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'db.sqlite3'}}
--- library/__init__.py
--- library/migrations/__init__.py
--- library/migrations/0001_initial.py
from django.db import migrations, models
class Migration(migrations.Migration):
    fields = [('id', models.AutoField(primary_key=True)), ('pages', models.IntegerField())]
    operations = [migrations.CreateModel('Book', fields)]
--- library/models.py
from django.db import models
class Book(models.Model):
    pages = models.IntegerField(default=100)
def stock():
    Book.objects.create(pages=200)
def long_books():
    return Book.objects.filter(pages__gte=200)[:300].count()";

const TEST_CASE: &str = "from django.test import TestCase
from library.models import Book, long_books, stock
class Lending(TestCase):
    @classmethod
    def setUpTestData(cls): stock()
    def test_default(self): self.assertEqual(Book.objects.create().pages, 100)
    def test_long(self): self.assertEqual(long_books(), 1)
    def test_stock(self): self.assertEqual(Book.objects.get().pages, 200)
";
const DJANGO_STATUSES: [&str; 4] = ["killed", "killed", "killed", "survived"];

#[test]
fn django_gives_each_worker_a_database() {
    let (sandbox, outside) = (project(DJANGO), Sandbox::new());
    let shared = format!("DATABASES['default']['TEST'] = {{'NAME': {:?}}}\n", outside.path("db"));
    sandbox.write("config/settings.py", sandbox.read("config/settings.py") + &shared);
    sandbox.write("library/tests.py", TEST_CASE);
    in_forks(run(&sandbox, &["--jobs", "2"]));
    assert_eq!(statuses(&sandbox), DJANGO_STATUSES);
    assert_eq!(field(&sandbox, "file"), ["library/models.py"; 4]);
}

#[test]
fn pytest_django_gets_its_settings_from_manage_py() {
    let sandbox = project(DJANGO);
    sandbox.write("pytest.ini", "[pytest]\naddopts = -p django\n");
    let function = "def test_function(db): assert long_books() == 0\n";
    sandbox.write("library/test_lending.py", [TEST_CASE, function].concat());
    in_forks(run(&sandbox, &["--jobs", "1"]));
    assert_eq!(statuses(&sandbox), DJANGO_STATUSES);
}

const SEEDED: &str = "from django.test import TestCase, TransactionTestCase
from library.models import Book, long_books, stock
class Seeded(TestCase):
    def test_long(self): self.assertEqual(long_books(), Book.objects.count())
class Flushed(TransactionTestCase):
    def test_stock(self): stock()
";

/// Only a row that a migration made can tell one mutant, and a later test empties the tables.
fn check_rows_of_a_migration(settings: &str) {
    let sandbox = project(DJANGO);
    let migration = "library/migrations/0001_initial.py";
    let seed = "    operations += [migrations.RunPython(lambda apps, _: \
                apps.get_model('library', 'Book').objects.create(pages=200))]\n";
    sandbox.write(migration, sandbox.read(migration) + seed);
    sandbox.write("config/settings.py", sandbox.read("config/settings.py") + settings);
    sandbox.write("library/tests.py", SEEDED);
    in_forks(run(&sandbox, &["--jobs", "2"]));
    assert_eq!(statuses(&sandbox), ["survived", "survived", "killed", "survived"]);
}

#[test]
fn rows_that_a_migration_made_are_there_for_each_mutant() {
    check_rows_of_a_migration("DATABASES['default']['TEST'] = {'NAME': 'test.sqlite3'}\n");
}

fn on_postgres(database: &str) -> String {
    format!(
        "DATABASES['default'] = {{'ENGINE': 'django.db.backends.postgresql', 'NAME': '{database}'}}\n"
    )
}

#[test]
#[ignore = "needs a PostgreSQL server, as .ci/matrix starts"]
fn postgres_keeps_the_rows_that_a_migration_made() {
    check_rows_of_a_migration(&on_postgres("seeded"));
}

#[test]
#[ignore = "needs a PostgreSQL server, as .ci/matrix starts"]
fn postgres_is_left_with_no_database_of_ours() {
    let sandbox = project(DJANGO);
    sandbox
        .write("config/settings.py", sandbox.read("config/settings.py") + &on_postgres("reused"));
    sandbox.write("pytest.ini", "[pytest]\naddopts = -p django --reuse-db\n");
    sandbox.write("library/test_lending.py", TEST_CASE);
    in_forks(run(&sandbox, &["--jobs", "2"]));
    assert_eq!(statuses(&sandbox), DJANGO_STATUSES);
    let list = "import psycopg
print(psycopg.connect().execute(\"SELECT datname FROM pg_database WHERE datname ~ 'reused'\").fetchall())";
    assert_eq!(Outcome::of(&mut python::command(&["-c", list])).exits(0).stdout.trim(), "[]");
}

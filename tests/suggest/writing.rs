//! What the suggested tests look like, and what they never pin.

use super::{after_run, invoices, statuses_now, suggest, texts};

#[test]
fn an_assertion_is_added_and_an_input_is_moved_to_the_boundary() {
    let sandbox = invoices();
    let source = sandbox.read("invoice.py");
    suggest(&sandbox, &["--write"]);
    let tests = sandbox.read("test_invoice.py");
    let unchecked =
        "def test_invoice_tax():\n    invoice = Invoice(100)\n    assert invoice.tax == 20\n";
    assert!(tests.contains(unchecked), "{tests}");
    assert!(tests.contains("def test_fee_with_count_10():\n    assert fee(10) == 3\n"), "{tests}");
    assert_eq!(statuses_now(&sandbox), ["killed", "killed", "survived"]);
    assert_eq!(sandbox.read("invoice.py"), source);
}

#[test]
fn a_test_follows_unittest_and_async_and_serves_two_mutants() {
    let sandbox = after_run(
        "`100` => `101`  `200` => `201`",
        "
--- pool.py
class Pool:
    async def open(self):
        self.least = 100
        self.most = 200
        return self
--- test_pool.py
import unittest
from pool import Pool

class PoolTest(unittest.IsolatedAsyncioTestCase):
    async def test_open(self):
        pool = await Pool().open()
        self.assertIsNotNone(pool)",
    );
    let mutants = suggest(&sandbox, &["--write"]);
    assert_eq!(mutants[0]["patch"], mutants[1]["patch"]);
    let expected = "
    async def test_pool_open_least_and_most(self):
        pool = await Pool().open()
        self.assertEqual(pool.least, 100)
        self.assertEqual(pool.most, 200)
";
    assert!(sandbox.read("test_pool.py").ends_with(expected), "{}", sandbox.read("test_pool.py"));
    assert_eq!(statuses_now(&sandbox), ["killed"; 2]);
}

#[test]
fn a_case_keeps_its_fixture_and_a_refusal_is_expected() {
    let sandbox = after_run(
        "`100` => `101`",
        "
--- shop.py
class Cart:
    def add(self, count):
        if count < 0:
            raise ValueError('The count is negative.')
        return count
--- test_shop.py
import pytest
from shop import Cart

@pytest.fixture
def cart():
    return Cart()

@pytest.mark.parametrize('count', [1, 2])
def test_add(cart, count):
    assert cart.add(count) == count",
    );
    suggest(&sandbox, &["--write"]);
    let expected = "(cart):\n    with pytest.raises(ValueError):\n        cart.add(-1)\n";
    assert!(sandbox.read("test_shop.py").ends_with(expected), "{}", sandbox.read("test_shop.py"));
}

#[test]
fn no_test_pins_a_clock_an_address_a_message_or_a_private_value() {
    let sandbox = after_run(
        "`100` => `101`",
        "
--- shop.py
import datetime
class Cart:
    def __init__(self):
        self.expiry = datetime.date.today().year + 100
class Box:
    def __init__(self):
        self.place = repr(object()) + str(100)
        self.label = 'It holds at most %d items.' % 100
        self._size = 100
--- test_shop.py
import shop
def test_cart():
    assert shop.Cart()
def test_box():
    assert shop.Box()",
    );
    let mutants = suggest(&sandbox, &[]);
    assert_eq!(texts(&mutants, "why"), ["unchecked", "unchecked", "unchecked", "lost"]);
    assert_eq!(texts(&mutants, "patch"), ["null"; 4]);
}

#[test]
fn a_method_that_no_test_calls_is_called_and_a_constant_is_followed_through_its_import() {
    let sandbox = after_run(
        "`100` => `101`",
        "
--- shop.py
LIMIT = 100
class Cart:
    def __init__(self):
        self.room = LIMIT
    def weight(self):
        return 100
--- test_shop.py
from shop import Cart
def test_cart():
    cart = Cart()
    assert cart",
    );
    assert_eq!(texts(&suggest(&sandbox, &["--write"]), "why"), ["unchecked", "not_run"]);
    assert!(sandbox.read("test_shop.py").contains("assert cart.weight() == 100\n"));
    assert_eq!(statuses_now(&sandbox), ["killed"; 2]);
}

#[test]
fn a_mutant_that_only_crashes_gets_an_assertion_about_the_project() {
    let sandbox = after_run(
        "`abs($_)` => `abs(None)`",
        "
--- shop.py
def label(name, width=None):
    return name if width is None else name[:abs(width)]
--- test_shop.py
import shop
def test_label():
    name = 'pen'
    assert shop.label(name) == name
def test_other():
    assert dict(width=2)",
    );
    suggest(&sandbox, &["--write"]);
    let tests = sandbox.read("test_shop.py");
    assert!(tests.contains("assert shop.label(name, width=2) == 'pe'\n"), "{tests}");
}

#[test]
fn an_input_of_one_letter_is_looked_for_in_a_message_with_its_quotes() {
    let sandbox = after_run(
        "`KeyError($_)` => `KeyError(None)`",
        "
--- table.py
def look_up(key):
    raise KeyError(key)
--- test_table.py
import pytest
from table import look_up
def test_look_up():
    with pytest.raises(KeyError):
        look_up('n')",
    );
    suggest(&sandbox, &["--write"]);
    let tests = sandbox.read("test_table.py");
    assert!(tests.contains("assert \"'n'\" in str(excinfo.value)\n"), "{tests}");
    assert_eq!(statuses_now(&sandbox), ["killed"]);
}

#[test]
fn an_input_on_which_the_mutant_hangs_gives_way_to_one_on_which_it_fails() {
    let sandbox = after_run(
        "`$a > 10` => `$a >= 10`",
        "
--- queue_size.py
import asyncio
async def size(count, waits=True):
    if count > 10:
        while waits:
            await asyncio.sleep(0.01)
        return 0
    return count
--- test_size.py
import unittest
from queue_size import size
class SizeTest(unittest.IsolatedAsyncioTestCase):
    async def test_waiting(self):
        self.assertEqual(await size(1), 1)
    async def test_not_waiting(self):
        self.assertEqual(await size(2, waits=False), 2)",
    );
    suggest(&sandbox, &["--write"]);
    let tests = sandbox.read("test_size.py");
    assert!(tests.contains("await size(10, waits=False)"), "{tests}");
    assert_eq!(statuses_now(&sandbox), ["killed"]);
}

#[test]
fn a_call_inside_a_string_gets_the_option_that_no_test_passes() {
    let sandbox = after_run(
        "`100` => `101`",
        "
--- sheet.py
def _evaluate(formula):
    return eval(formula, {'price': do_price})
def do_price(net, gross=False):
    return net + 100 if gross else net
def cell(formula):
    return _evaluate(formula)
--- test_sheet.py
from sheet import cell
def test_cell():
    assert cell('price(7)') == 7",
    );
    suggest(&sandbox, &["--write"]);
    let expected = "def test_price_with_gross():\n    assert cell('price(7, gross=True)') == 107\n";
    assert!(sandbox.read("test_sheet.py").ends_with(expected), "{}", sandbox.read("test_sheet.py"));
}

#[test]
fn an_operator_is_tested_by_its_sign_and_a_message_only_for_the_input_that_it_names() {
    let sandbox = after_run(
        "`100` => `101`  `KeyError($_)` => `KeyError(None)`",
        "
--- money.py
class Money:
    def __init__(self, cents):
        self.cents = cents
    def __rfloordiv__(self, euros):
        return euros * 100 // self.cents
    def rate(self, currency):
        raise KeyError(currency)
--- test_money.py
import pytest
from money import Money
def test_rates():
    money = Money(50)
    for currency in ['yen', 'won']:
        with pytest.raises(KeyError):
            money.rate(currency)",
    );
    suggest(&sandbox, &["--write"]);
    let tests = sandbox.read("test_money.py");
    assert!(tests.contains("assert 'yen' in str(excinfo.value)\n"), "{tests}");
    assert!(tests.contains("def test_money_rfloordiv") && tests.contains(" // money"), "{tests}");
    assert_eq!(statuses_now(&sandbox), ["killed"; 2]);
}

#[test]
fn a_step_of_another_test_shows_a_difference_that_lies_hidden() {
    let sandbox = after_run(
        "`100` => `101`",
        "
--- tank.py
class Tank:
    def __init__(self):
        self._level = 0
    def fill(self):
        self._level = 100
    def drain(self, litres):
        return self._level - litres
--- test_tank.py
from tank import Tank
def test_fill():
    tank = Tank()
    tank.fill()
def test_drain():
    empty = Tank()
    assert empty.drain(0) == 0",
    );
    assert_eq!(texts(&suggest(&sandbox, &["--write"]), "why"), ["lost"]);
    let tests = sandbox.read("test_tank.py");
    assert!(tests.contains("    tank.fill()\n    assert tank.drain(0) == 100\n"), "{tests}");
}

#[test]
fn no_test_pins_a_hash() {
    let sandbox = after_run(
        "`100` => `101`",
        "
--- shop.py
class Key:
    def __init__(self, size):
        self._size = size
    def __hash__(self):
        return hash((self._size, 100))
--- test_shop.py
from shop import Key
def test_key():
    assert hash(Key(1)) != hash(Key(2))",
    );
    assert_eq!(texts(&suggest(&sandbox, &[]), "patch"), ["null"]);
}

#[test]
fn an_option_is_passed_and_a_long_text_in_a_stream_is_asked_for_its_differing_tag() {
    let sandbox = after_run(
        "`100` => `101`  `200` => `201`",
        "
--- page.py
def write(out, **options):
    out.write('<p>x</p>' * 30 + '<hr width=%d>' % 100)
    if options.get('framed', False):
        out.write('<frame rows=%d>' % 200)
--- test_page.py
import io
from page import write
def test_write():
    out = io.StringIO()
    write(out)",
    );
    suggest(&sandbox, &["--write"]);
    let tests = sandbox.read("test_page.py");
    assert!(tests.contains("<hr width=100>\" in out.getvalue()"), "{tests}");
    assert!(tests.contains("write(out, framed=True)"), "{tests}");
    assert_eq!(statuses_now(&sandbox), ["killed"; 2]);
}

#[test]
fn a_constant_is_tried_as_input_and_a_keyword_that_is_passed_on() {
    let sandbox = after_run(
        "`'t'` => `'x'`  `$f(**$kwargs)` => `$f()`",
        "
--- flags.py
from typing import overload
class Field:
    def __init__(self, required: bool = False):
        self.required = required
class Flag(Field):
    truthy = {'t', 'true'}
    def __init__(self, **options):
        super().__init__(**options)
    @overload
    def read(self, text: None) -> None: ...
    @overload
    def read(self, text: str) -> bool: ...
    def read(self, text):
        return text in self.truthy
--- test_flags.py
from flags import Flag

def test_read():
    assert Flag().read('true')",
    );
    suggest(&sandbox, &["--write"]);
    assert_eq!(statuses_now(&sandbox), ["killed"; 2], "{}", sandbox.read("test_flags.py"));
}

#[test]
fn an_argument_is_found_inside_another_object_or_made_from_one() {
    let sandbox = after_run(
        "`Refusal($a, $b)` => `Refusal(None, $b)`  `Refusal($a, $b)` => `Refusal($a, None)`",
        "
--- forms.py
from __future__ import annotations
class Refusal(Exception):
    def __init__(self, field, visit):
        self.field, self.visit = field, visit
class Digits:
    def read(self, text: str, field: Field | None, visit: Visit | None):
        if text.isdigit():
            return int(text)
        raise Refusal(field, visit)
class Field:
    def __init__(self):
        self.kind = Digits()
class Form:
    def __init__(self):
        self.fields = [Field()]
    def accepts(self, text):
        try:
            return all(field.kind.read(text, field, Visit(self)) for field in self.fields)
        except Refusal:
            return False
class Visit:
    def __init__(self, form: Form):
        self.form = form
--- test_forms.py
import forms

def test_accepts():
    form = forms.Form()
    assert not form.accepts('x')",
    );
    suggest(&sandbox, &["--write"]);
    let tests = sandbox.read("test_forms.py");
    assert!(tests.contains("form.fields[0], forms.Visit(form))"), "{tests}");
    assert_eq!(statuses_now(&sandbox), ["killed"; 2], "{tests}");
}

#[test]
fn a_plain_value_is_told_from_an_equal_one_of_a_subclass() {
    let sandbox = after_run(
        "`dict($x)` => `$x`",
        "
--- table.py
class Table(dict):
    def unwrap(self):
        return dict(self)
--- test_table.py
from table import Table

def test_unwrap():
    assert Table(a=1).unwrap() == {'a': 1}",
    );
    suggest(&sandbox, &["--write"]);
    let tests = sandbox.read("test_table.py");
    assert!(tests.contains("assert type(Table(a=1).unwrap()) is dict"), "{tests}");
}

#[test]
fn a_long_document_is_cut_down_to_what_shows_the_mutant() {
    let lines: String = (0..60).map(|number| format!("key{number} = value\n")).collect();
    let sandbox = after_run(
        "`$a + 1` => `$a + 2`",
        &format!(
            "
--- notes.py
class Notes:
    def __init__(self, text):
        self.comments = 0
        for line in text.splitlines():
            if line.startswith('#'):
                self.comments = self.comments + 1
--- test_notes.py
from notes import Notes

def test_notes():
    notes = Notes('''
{lines}# A comment
{lines}''')
    assert notes"
        ),
    );
    let patch = texts(&suggest(&sandbox, &[]), "patch").concat();
    assert!(patch.contains("+# A comment") && patch.contains("comments == 1"), "{patch}");
    assert!(patch.lines().count() < 30, "{patch}");
}

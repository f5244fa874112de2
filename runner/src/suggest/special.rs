//! How a test writes the call of a special method, such as `a + b` for `__add__`.

/// By the names of their methods. Each also has a reflected one, and most have one in place.
const OPERATORS: [(&str, &str); 13] = [
    ("add", "+"),
    ("and", "&"),
    ("floordiv", "//"),
    ("lshift", "<<"),
    ("matmul", "@"),
    ("mod", "%"),
    ("mul", "*"),
    ("or", "|"),
    ("pow", "**"),
    ("rshift", ">>"),
    ("sub", "-"),
    ("truediv", "/"),
    ("xor", "^"),
];
const COMPARISONS: [(&str, &str); 6] =
    [("eq", "=="), ("ge", ">="), ("gt", ">"), ("le", "<="), ("lt", "<"), ("ne", "!=")];
/// The built-in functions that are named as their methods are.
const BUILTINS: [&str; 13] = [
    "abs", "bool", "bytes", "complex", "divmod", "float", "format", "int", "len", "next", "repr",
    "round", "str",
];

/// The code for the method `__name__` of `object`, and the module that it must import. `twin` makes
/// another object like it. A tab stands for one level of indentation.
pub(super) fn call(
    name: &str,
    object: &str,
    arguments: &[String],
    twin: Option<&str>,
) -> Option<(String, Option<&'static str>)> {
    let (first, all) = (arguments.first(), arguments.join(", "));
    let sign = |name: &str| {
        OPERATORS.iter().chain(&COMPARISONS).find(|(own, _)| *own == name).map(|(_, sign)| sign)
    };
    let code = match name {
        _ if let Some(sign) = sign(name) => format!("{object} {sign} {}", first?),
        _ if let Some(sign) = name.strip_prefix('r').and_then(sign) => {
            format!("{} {sign} {object}", first?)
        }
        _ if let Some(sign) = name.strip_prefix('i').and_then(sign) => {
            format!("{object} {sign}= {}", first?)
        }
        _ if BUILTINS.contains(&name) && first.is_some() => format!("{name}({object}, {all})"),
        _ if BUILTINS.contains(&name) => format!("{name}({object})"),
        "ceil" | "floor" | "trunc" => {
            return Some((format!("math.{name}({object})"), Some("math")));
        }
        "copy" | "deepcopy" => return Some((format!("copy.{name}({object})"), Some("copy"))),
        "getnewargs" | "getstate" | "reduce" | "reduce_ex" | "setstate" => {
            return Some((format!("pickle.loads(pickle.dumps({object}))"), Some("pickle")));
        }
        "aenter" => format!("async with {object} as entered:\n\tentered"),
        "aexit" => format!("async with {object}:\n\tpass\n{object}"),
        "aiter" | "anext" => format!("[item async for item in {object}]"),
        "call" => format!("{object}({all})"),
        "contains" => format!("{} in {object}", first?),
        "delitem" => format!("del {object}[{}]", first?),
        "enter" => format!("with {object} as entered:\n\tentered"),
        "exit" => format!("with {object}:\n\tpass\n{object}"),
        "getitem" => format!("{object}[{}]", first?),
        // The number itself is no behaviour.
        "hash" => format!("hash({object}) == hash({})", twin?),
        "invert" => format!("~{object}"),
        "iter" => format!("list({object})"),
        "neg" => format!("-{object}"),
        "pos" => format!("+{object}"),
        "reversed" => format!("list(reversed({object}))"),
        "setitem" => format!("{object}[{}] = {}", first?, arguments.get(1)?),
        _ => return None,
    };
    Some((code, None))
}

/// The `add` of `+`.
pub(super) fn method_of(sign: &str) -> Option<&'static str> {
    OPERATORS.iter().find(|(_, own)| *own == sign).map(|(name, _)| *name)
}

/// The `add` of `__add__`.
pub(super) fn bare_name(method: &str) -> Option<&str> {
    method.strip_prefix("__")?.strip_suffix("__")
}

/// Whether a test passes the method's arguments, or else Python does.
pub(super) fn takes_arguments(name: &str) -> bool {
    !["aexit", "deepcopy", "exit", "reduce_ex", "setstate"].contains(&name)
}

/// Whether the other operand is likelier a number than an object of the same class.
pub(super) fn is_arithmetic(name: &str) -> bool {
    let is_own = |own: &str| name == own || name.strip_prefix(['r', 'i']) == Some(own);
    OPERATORS.iter().any(|(own, _)| is_own(own))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_method_is_written_as_its_operator() {
        let code = |name| super::call(name, "a", &["2".to_owned()], Some("A()")).unwrap().0;
        let names = ["rshift", "rrshift", "ior", "round", "hash", "floor"];
        let expected =
            ["a >> 2", "2 >> a", "a |= 2", "round(a, 2)", "hash(a) == hash(A())", "math.floor(a)"];
        assert_eq!(names.map(code), expected);
    }
}

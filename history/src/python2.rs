//! Tells an old file from a broken one, for the summary.

/// Whether a line that does not parse has one of the forms that Python 3 took away.
pub(crate) fn is_python2(line: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_old_number = |word: &str| {
        let digits = word.trim_end_matches('L');
        let is_octal = digits.len() > 1 && digits.starts_with('0');
        digits.parse::<u64>().is_ok() && (is_octal || digits != word)
    };
    let statement = line.rsplit(": ").next().unwrap_or(line).trim_start();
    let begins = |word| line.trim_start().starts_with(word) || statement.starts_with(word);
    begins("print ")
        || begins("print\"")
        || begins("print>>")
        || begins("exec ")
        || (begins("except ") || begins("raise ")) && line.contains(',')
        || ["`", "<>", "ur'", "ur\""].iter().any(|mark| line.contains(mark))
        || line.split(|c| !is_word(c)).any(is_old_number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn python_2_is_told_from_broken_code() {
        for line in ["  print 'a'", "except E, e.x:", "raise E, 'm'", "m = 0777", "if a: print b"] {
            assert!(is_python2(line), "{line}");
        }
        assert!(!is_python2("def f(:") && !is_python2("print(0, 10"));
    }
}

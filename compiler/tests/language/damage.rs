//! A damaged .mbc is refused, or runs to its end.

use mbhmpi_runtime::Matcher;
use mbhmpi_runtime::program::{At, Condition, Instruction, LoadError, Program};

use crate::samples::{Sampler, runs};
use crate::{program, source};

const HEADER: usize = 12;

/// A pack with every sort of condition and of further edit.
const EXTENDED: &str = "condition c($x) = $x inside loop | call or class has `$x` or $x is target
    operator any.x {
      `$f($$a)` => `$g` where not c($f) and $g in globals or $g names len and defined len
        also every `$f` => `os` where it is read
        needs `import os`
    }
    rule r { match k: _  apply any.x at k limit 2 }";

fn small() -> Program {
    program("operator any.x { `f($x)` => `$x` where $x has `1` }")
}

fn refusal(program: &Program) -> String {
    Program::from_bytes(&program.to_bytes()).unwrap_err().to_string()
}

#[test]
fn a_program_comes_back_from_its_bytes() {
    let program = program(&Sampler::new(1).rules());
    assert_eq!(Program::from_bytes(&program.to_bytes()), Ok(program));
}

#[test]
fn every_cut_and_every_flipped_byte_is_refused() {
    let bytes = small().to_bytes();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1;
        assert!(
            Program::from_bytes(&bytes[..at]).is_err() && Program::from_bytes(&flipped).is_err(),
            "byte {at}"
        );
    }
}

#[test]
fn a_newer_format_says_what_to_do() {
    let mut bytes = small().to_bytes();
    bytes[4] = 4;
    let error = Program::from_bytes(&bytes).unwrap_err();
    assert_eq!(error, LoadError::Newer { format: 4, tree: 1 });
    assert!(error.to_string().contains("upgrade mbhmpi"));
}

#[test]
fn code_that_could_loop_or_fan_out_is_refused() {
    let with_code = |code: &[Instruction]| Program {
        code: code.to_vec(),
        probes: Vec::new(),
        pack: Default::default(),
        strictness: Default::default(),
    };
    let start = Instruction::IsStart(At { register: 0, offset: 0 });
    assert!(
        refusal(&with_code(&[start.clone(), Instruction::Fork(0), Instruction::Fail]))
            .contains("a jump leads back")
    );
    assert!(
        refusal(&with_code(&[Instruction::Fork(1), Instruction::Fail]))
            .contains("two paths lead to one instruction")
    );
    assert!(refusal(&with_code(&[start])).contains("a jump leaves the code"));
}

#[test]
fn a_condition_that_would_overflow_the_stack_is_refused() {
    let mut program = small();
    let nested =
        (0..300).fold(Condition::Imported("os".into()), |inner, _| Condition::Not(Box::new(inner)));
    program.pack.operators[0].rewrites[0].condition = Some(nested);
    assert!(refusal(&program).contains("cannot be decoded"));
}

/// The checksum is put right after the damage, so that the verifier and the VM meet it.
#[test]
fn damage_behind_a_good_checksum_never_panics() {
    let (mut refused, mut ran) = (0, 0);
    for seed in 0..runs(30) {
        let mut sampler = Sampler::new(seed);
        let bytes = match seed % 4 {
            0 => program(EXTENDED).to_bytes(),
            1 => include_bytes!("../../../tests/matching/stored/v2.mbc").to_vec(),
            _ => program(&sampler.rules()).to_bytes(),
        };
        let source = source(&sampler.module());
        for _ in 0..20 {
            let (mut bytes, rng) = (bytes.clone(), &mut sampler.rng);
            for _ in 0..rng.usize(1..4) {
                let at = rng.usize(HEADER..bytes.len());
                bytes[at] =
                    [rng.u8(..), rng.u8(..4), bytes[at].wrapping_add(1), bytes[at].wrapping_sub(1)]
                        [rng.usize(..4)];
            }
            let checksum = crc32fast::hash(&bytes[HEADER..]).to_le_bytes();
            bytes[HEADER - 4..HEADER].copy_from_slice(&checksum);
            let Ok(program) = Program::from_bytes(&bytes) else {
                refused += 1;
                continue;
            };
            assert!(!program.to_string().is_empty());
            Matcher::new(vec![program]).mutants("case.py", &source, None);
            ran += 1;
        }
    }
    assert!(refused > 50 && ran > 50, "{refused} refused, {ran} ran");
}

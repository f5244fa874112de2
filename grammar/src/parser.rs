//! The parser that pest generates from `mbr.pest`.

pub(crate) use generated::{Parser, Rule};

mod generated {
    #[derive(pest_derive::Parser)]
    #[grammar = "mbr.pest"]
    pub(crate) struct Parser;
}
